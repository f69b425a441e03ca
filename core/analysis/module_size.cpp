#include "core/analysis/module_size.h"

#include "core/ir/module_walk.h"
#include "core/support/limits.h"

namespace relax {

void check_module_size(const Module& module) {
  uint64_t type_nodes = 0;
  uint64_t string_bytes = 0;
  for_each_binding(module, [&](const Binding& binding) {
    type_nodes += binding.var->sinfo->nodes;
    if (type_nodes > limits::module_type_nodes) {
      fail_at(binding.origins.first(), "the module's types together are past the limit of ",
              limits::module_type_nodes, " parts");
    }
    const auto* call = binding.value->as<Call>();
    for (const Expr arg : call ? call->args : Exprs()) {
      if (const auto* string = arg->as<StringValue>()) string_bytes += string->value.size();
    }
    if (string_bytes > limits::module_string_bytes) {
      fail_at(binding.origins.first(), "the module's strings together are past the limit of ",
              limits::module_string_bytes >> 20, " MB");
    }
  });
}

}  // namespace relax
