// Removes values that nothing uses, and private functions that nothing calls.
//
//   a = R.exp(x)
//   b = R.add(x, x)      =>      b = R.add(x, x)
//   return b                     return b
//
// An impure call stays even if its result is unused: its effect is the point of it.

#include "core/analysis/uses.h"
#include "core/passes/cleaning/cleaning.h"

namespace relax::passes {

Module dead_code_elimination(const Module& module,
                             const std::vector<std::string>& entry_functions) {
  for (const std::string& name : entry_functions) {
    if (!module.find(name))
      fail("the module has no function ", name, " to take as an entry; it has ",
           join(module.names()));
  }
  Module swept = module;
  for (const Global& global : module.functions()) {
    if (const auto* function = global.function->as<Function>())
      swept.set(global.name, remove_unused_bindings(function));
  }
  return remove_unused_functions(std::move(swept),
                                 {entry_functions.begin(), entry_functions.end()});
}

}  // namespace relax::passes
