#include "core/passes/fusion/readiness.h"

#include "core/ir/walk.h"
#include "core/ops/calls.h"

namespace relax::fusion {

std::optional<std::string_view> missing_preparation(const Module& module) {
  size_t operator_calls = 0;
  size_t kernel_calls = 0;
  bool has_pattern = false;
  bool has_hidden_kernel = false;
  bool has_dataflow = false;
  for (const Global& global : module.functions()) {
    const auto* function = global.function->as<Function>();
    if (!function) continue;
    for (const BindingBlock& block : function->body->blocks) has_dataflow |= block.is_dataflow;
    for_each_binding(function, [&](const Binding& binding) {
      const auto* call = binding.value->as<Call>();
      if (!call || !call->op) return;
      if (call->op->lower || call->op->expand) ++operator_calls;
      if (!ops::as_kernel_call(call)) return;
      ++kernel_calls;
      const auto* kernel = module.find_as<PrimFunc>(ops::kernel_name_of(call));
      has_hidden_kernel |= !kernel;
      has_pattern |= kernel && kernel->attrs.has("op_pattern");
    });
  }
  if (operator_calls + kernel_calls < 2) return std::nullopt;
  if (kernel_calls == 0)
    return "no call has a kernel yet. Run LegalizeOps and AnnotateTIROpPattern";
  if (!has_pattern && has_hidden_kernel) {
    return "ApplyPassToFunction hides the kernels from it. Put LegalizeOps and "
           "AnnotateTIROpPattern in the same Sequential";
  }
  if (!has_pattern) return "no kernel has an op_pattern yet. Run AnnotateTIROpPattern";
  if (!has_dataflow)
    return "only calls in a dataflow block are fused. Put them under `with R.dataflow():`";
  return std::nullopt;
}

}  // namespace relax::fusion
