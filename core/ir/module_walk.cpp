#include "core/ir/module_walk.h"

namespace relax {

std::vector<NamedFunction> relax_functions(const Module& module) {
  std::vector<NamedFunction> functions;
  for (const auto& [name, definition] : module.functions()) {
    if (const auto* function = definition->as<Function>()) functions.push_back({name, function});
  }
  return functions;
}

Module map_functions(Module module, FunctionRef<const Function*(const Function*)> change) {
  for (const auto& [name, function] : relax_functions(module)) module.set(name, change(function));
  return module;
}

void for_each_binding(const Module& module, FunctionRef<void(const Binding&)> visit) {
  for (const Global& global : module.functions()) for_each_binding(global.function, visit);
}

void for_each_block(Expr expr, FunctionRef<void(const BindingBlock&)> visit) {
  for_each_expr(expr, [&](Expr part) {
    const auto* seq = part->as<Seq>();
    for (const BindingBlock& block : seq ? seq->blocks : List<BindingBlock>()) visit(block);
  });
}

bool has_dataflow_block(Expr expr) {
  bool found = false;
  for_each_block(expr, [&](const BindingBlock& block) { found |= block.is_dataflow; });
  return found;
}

}  // namespace relax
