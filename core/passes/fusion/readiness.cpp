#include "core/passes/fusion/readiness.h"

#include "core/ir/function_attrs.h"
#include "core/ir/module_walk.h"
#include "core/ir/walk.h"
#include "core/ops/calls.h"

namespace relax::fusion {

std::optional<std::string_view> missing_preparation(const Module& module) {
  size_t operator_calls = 0;
  size_t kernel_calls = 0;
  bool has_pattern = false;
  bool has_hidden_kernel = false;
  bool has_dataflow = false;
  for (const auto& [name, function] : relax_functions(module)) {
    for (const BindingBlock& block : function->body->blocks) has_dataflow |= block.is_dataflow;
    for_each_binding(function, [&](const Binding& binding) {
      const auto* call = binding.value->as<Call>();
      if (!call || !call->op) return;
      if (call->op->lower || call->op->expand) ++operator_calls;
      if (!ops::as_kernel_call(call)) return;
      ++kernel_calls;
      const auto* kernel = ops::kernel_of(call, module);
      has_hidden_kernel |= !kernel;
      has_pattern |= kernel && kernel->attrs.has(op_pattern_attr);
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
