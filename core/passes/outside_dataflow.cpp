#include "core/passes/outside_dataflow.h"

#include "core/builder/op.h"
#include "core/ir/module_walk.h"

namespace relax::passes {

void remark_if_outside_dataflow(const Module& module, PassContext& context,
                                FunctionRef<bool(const Op&)> matters) {
  bool is_said = false;
  const auto check = [&](const Binding& binding) {
    const auto* call = binding.value->as<Call>();
    if (is_said || !call || !call->op || !matters(*call->op)) return;
    is_said = true;
    context.remark(binding.origins,
                   cat("R.", call->op->name,
                       " is left, as it is outside a dataflow block; run ConvertToDataflow first"));
  };
  for (const Global& global : module.functions()) {
    for_each_block(global.function, [&](const BindingBlock& block) {
      if (!block.is_dataflow) std::ranges::for_each(block.bindings, check);
    });
  }
}

}  // namespace relax::passes
