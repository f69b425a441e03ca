// Names each public function after the symbol that it is exported under.
//
//   def helper(x):                                        def scale(x):
//       R.func_attr({"global_symbol": "scale"})    =>         ...
//   y = cls.helper(x)                                     y = cls.scale(x)
//
// A private function that is in the way gets a number after its name, and private functions that
// are the same become one.

#include "core/analysis/call_graph.h"
#include "core/analysis/rename_globals.h"
#include "core/ir/function_attrs.h"
#include "core/ir/structural_key.h"
#include "core/passes/form/form.h"
#include "core/support/name_supply.h"
#include "core/support/scoped_map.h"

namespace relax::passes {

Module normalize_global_var(const Module& module, FaultNotes notes) {
  NameSupply supply;
  NewNames names;
  bool is_in_step = true;
  for (const Global& global : module.functions()) {
    if (!is_public(global.function)) continue;
    const Name symbol = attrs_of(global.function).at(symbol_attr).to_string();
    if (supply.fresh(symbol) != symbol) {
      fail("two functions have the global_symbol ", string_literal(symbol),
           "; AttachGlobalSymbol would give each its own");
    }
    names[global.name] = symbol;
    is_in_step = is_in_step && symbol == global.name;
  }
  if (is_in_step) return module;
  std::unordered_map<std::string, Name> by_structure;
  for (const Global& global : module.functions()) {
    if (is_public(global.function)) continue;
    Name& name = by_structure[structural_key(global.function)];
    if (name.empty()) name = supply.fresh(global.name);
    names[global.name] = name;
  }
  for (const Global& global : module.functions()) {
    const auto* kernel = global.function->as<PrimFunc>();
    if (!kernel) continue;
    for_each_global(kernel, [&](std::string_view callee) {
      if (value_or(names, callee, callee) != callee)
        notes.tvm_differs(kernel->origins,
                          cat("renames ", callee, ", but not where this kernel calls it"));
    });
  }
  return rename_globals(module, names);
}

}  // namespace relax::passes
