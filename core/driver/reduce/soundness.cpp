#include "core/driver/reduce/soundness.h"

#include "core/analysis/copying_kernels.h"
#include "core/builder/op.h"
#include "core/driver/check.h"
#include "core/ir/module_walk.h"
#include "core/ops/shapes.h"

namespace relax {
namespace {

constexpr Budget quick_run{.steps = 20'000'000, .bytes = int64_t{4} << 20};

bool hold_as_many(std::optional<Scalars> a, std::optional<Scalars> b) {
  return a && b && Analyzer().proves_equal(ops::product_of(*a), ops::product_of(*b));
}

bool is_sure_reshape(const PrimFunc* kernel) {
  if (!kernel || !copies_in_order(kernel)) return false;
  std::vector<KernelParam> buffers = kernel->params.to_vector();
  std::erase_if(buffers, [](const KernelParam& param) { return !param.buffer; });
  return hold_as_many(buffers.front().buffer->shape, buffers.back().buffer->shape);
}

size_t count_unsure_reshapes(const Module& module) {
  size_t count = 0;
  for_each_binding(module, [&](const Binding& binding) {
    const auto* call = binding.value->as<Call>();
    if (!call || call->args.size() != 2) return;
    const auto* builtin = call->callee ? call->callee->as<ExternFunc>() : nullptr;
    const bool is_reshape =
        call->op ? call->op->name == "reshape" : builtin && builtin->symbol == "vm.builtin.reshape";
    if (is_reshape && !hold_as_many(call->args[0]->sinfo->dims, call->args[1]->sinfo->dims))
      ++count;
  });
  return count;
}

}  // namespace

bool breaks_a_reshape(const Module& before, const Module& after) {
  return count_unsure_reshapes(after) > count_unsure_reshapes(before) ||
         std::ranges::any_of(after.functions(), [&](const Global& global) {
           const auto* earlier = before.find_as<PrimFunc>(global.name);
           return earlier != global.function && is_sure_reshape(earlier) &&
                  !is_sure_reshape(global.function->as<PrimFunc>());
         });
}

bool stops_when_run(const Module& module) {
  const ValueCheck check = check_values(module, {}, {.budget = quick_run});
  const std::optional<Diagnostic> error = check.error ? check.error : check.states[0].error;
  return error && error->code != codes::over_budget && error->code != codes::not_supported;
}

bool turns_ill_formed(const Reproducer& reproducer) {
  const Run run(reproducer.module, reproducer.pipeline, reproducer.definitions);
  return std::ranges::any_of(run.steps(), [](const Step& step) {
    return std::ranges::count(step.diagnostics, codes::ill_formed, &Diagnostic::code) > 0;
  });
}

}  // namespace relax
