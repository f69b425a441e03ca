// Going through a whole module, or through the parts of a function that walk.h has no name for.
#pragma once

#include <vector>

#include "core/ir/module.h"
#include "core/ir/walk.h"

namespace relax {

struct NamedFunction {
  Name name;
  const Function* function;
};

// Without the kernels, in the module's order. The list is a copy, so the module may change under it.
std::vector<NamedFunction> relax_functions(const Module& module);
// `module` with what `change` gives in the place of each of those.
Module map_functions(Module module, FunctionRef<const Function*(const Function*)> change);

void for_each_binding(const Module& module, FunctionRef<void(const Binding&)> visit);
// Calls `visit` on every block under `expr`, those of outer scopes first.
void for_each_block(Expr expr, FunctionRef<void(const BindingBlock&)> visit);
bool has_dataflow_block(Expr expr);

}  // namespace relax
