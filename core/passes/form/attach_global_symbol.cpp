// Gives every function the symbol under which the compiled module will export it.
//
//   @T.prim_func(private=True)           @T.prim_func
//   def add(...):                 =>     def add(...):
//
// A function that prints without `private=True` has its name as its "global_symbol". The virtual
// machine looks functions up by symbol, so this runs last in a build: nothing public can be removed
// or have its signature changed. A module's "system_lib_prefix" goes in front of its kernels' names.

#include "core/analysis/rename_globals.h"
#include "core/ir/function_attrs.h"
#include "core/passes/form/form.h"

namespace relax::passes {

Module attach_global_symbol(const Module& module) {
  const Attr* prefix = module.attrs.find("system_lib_prefix");
  Module result = module;
  NewNames prefixed;
  for (const Global& global : module.functions()) {
    Name symbol = global.name;
    if (prefix && global.function->as<PrimFunc>()) {
      symbol = prefixed[global.name] = cat(prefix->to_string(), global.name);
      if (module.find(symbol) && !module.find_as<PrimFunc>(symbol))
        fail("the kernel ", global.name, " would be named ", symbol, ", like another function");
    }
    result.set(global.name, with_attr(global.function, symbol_attr, symbol));
  }
  return prefixed.empty() ? result : rename_globals(result, prefixed);
}

}  // namespace relax::passes
