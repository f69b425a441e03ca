#include "core/passes/memory/reshape_views.h"

#include "core/analysis/aliasing/aliasing.h"
#include "core/ir/module_walk.h"
#include "core/ir/walk.h"
#include "core/ops/memory.h"
#include "core/ops/registry.h"

namespace relax::passes {

void check_reshapes_may_be_views(const Module& module) {
  static const Op& reshape = op_named("reshape");
  ModuleMemory memory(module);
  for (const auto& [name, function] : relax_functions(module)) {
    std::vector<Binding> reshapes;
    bool is_planned = false;
    for_each_binding(function, [&](const Binding& binding) {
      if (as_call_of(reshape, binding.value)) reshapes.push_back(binding);
      is_planned = is_planned || as_call_of(ops::plan_tensor, binding.value) ||
                   as_call_of(ops::vm_tensor, binding.value);
    });
    if (is_planned) continue;
    Aliasing aliasing({memory, name}, function, memory::Assume::TheLeast);
    for (const Binding& binding : reshapes) {
      if (aliasing.try_to_share(binding.var, binding.value->as<Call>()->args[0], binding.var))
        continue;
      fail_at(binding.origins.first(),
              "from here on this R.reshape is a view, but it or its operand is overwritten while "
              "the other is needed; run LegalizeOps first, which makes it a copy");
    }
  }
}

}  // namespace relax::passes
