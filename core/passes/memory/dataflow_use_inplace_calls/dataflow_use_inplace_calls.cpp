// Writes a result over an operand that nothing will read again, and so saves an allocation.
//
//   a = R.exp(x)                 a = R.exp(x)
//   b = R.nn.relu(a)      =>     b = R.call_tir_inplace(cls.relu_inplace, (a,), ...)
//
// The operand must have the result's shape, and must have been made in the same dataflow block: a
// parameter belongs to the caller. It is the memory that must be dead, not just the variable, under
// whatever second names, tuples and views.

#include <array>
#include <unordered_set>

#include "core/analysis/aliasing/liveness.h"
#include "core/builder/shared_origins.h"
#include "core/builder/subtyping.h"
#include "core/ir/tir_rewriter.h"
#include "core/ops/calls.h"
#include "core/ops/legalize_call.h"
#include "core/passes/memory/dataflow_use_inplace_calls/taken_for_spent.h"
#include "core/passes/memory/memory.h"
#include "core/passes/outside_dataflow.h"
#include "core/passes/pass_rewriter.h"

namespace relax::passes {
namespace {

constexpr std::array overwriting_ops{"add", "subtract", "multiply", "divide", "nn.relu", "nn.silu"};

// `kernel` without the parameter `output`, writing to the parameter `input` in its place.
const PrimFunc* writing_over(const PrimFunc* kernel, size_t input, size_t output) {
  TirRewriter redirector;
  redirector.buffers[kernel->params[output].buffer] = kernel->params[input].buffer;
  std::vector<KernelParam> params = kernel->params.to_vector();
  params.erase(params.begin() + static_cast<ptrdiff_t>(output));
  return make_prim_func(params, redirector.rewrite(kernel->body), kernel->attrs);
}

class InplaceInserter : public PassRewriter {
 public:
  InplaceInserter(const Module& module, PassContext& context)
      : PassRewriter(module, context), input_(module) {}

  Module run() {
    Module result = rewrite_module();
    result.remove_if([&](const Global& global) { return templates_.contains(global.name); });
    return result;
  }

 private:
  void rewrite_block(const BindingBlock& block) override {
    const auto may_overwrite = [](const Binding& binding) {
      const auto* call = binding.value->as<Call>();
      return call && call->op && contains(overwriting_ops, call->op->name) && call->sinfo->dims &&
             has_known_operands(call);
    };
    if (!block.is_dataflow || std::ranges::none_of(block.bindings, may_overwrite))
      return Rewriter::rewrite_block(block);
    if (std::exchange(analysed_, name_at_hand) != name_at_hand)
      liveness_.emplace(input_.find_as<Function>(name_at_hand), input_memory_);
    const TakenForSpent by_tvm(block);
    for (const Binding& binding : block.bindings) {
      if (const auto operand =
              may_overwrite(binding) ? operand_to_overwrite(binding, by_tvm) : std::nullopt)
        overwritten_[binding.var] = *operand;
      rewrite_located(binding);
    }
  }

  // Of two that would do, the second.
  std::optional<size_t> operand_to_overwrite(const Binding& binding, const TakenForSpent& by_tvm) {
    const auto* call = binding.value->as<Call>();
    const Exprs args = call->args;
    for (size_t i = args.size(); i-- > 0;) {
      if (fit(call->sinfo, args[i]->sinfo, analyzer()) != Fit::Always) continue;
      if (!liveness_->is_spent(args[i], binding.var)) {
        if (by_tvm.contains(binding.var, i)) {
          context_.tvm_differs(
              binding.origins,
              cat("overwrites ", args[i]->as<Var>()->name,
                  " here, whose memory is a constant's or is needed under another name"));
        }
        continue;
      }
      // A view of the operand may order its elements otherwise, and read what is already written.
      if (args.front() == args.back() || !liveness_->may_overlap(args.front(), args.back()))
        return i;
    }
    context_.remark(binding.origins, cat(binding.var->name,
                                         " needs new memory: each operand is read later, comes "
                                         "from outside the block, or has another shape"));
    return std::nullopt;
  }

  void rewrite_binding(const Binding& binding) override {
    const Expr value = rewrite(binding.value);
    const auto operand = overwritten_.find(binding.var);
    rebind(binding,
           operand == overwritten_.end() ? value : in_place(value->as<Call>(), operand->second));
  }

  Expr in_place(const Call* call, size_t operand) {
    const Call* lowered = ops::as_kernel_call(legalizer_.legalize(call));
    if (!lowered) return call;
    const Name name = ops::kernel_name_of(lowered);
    if (!input_.find(name)) templates_.insert(name);
    // A scalar constant is written into the kernel, and is not among its inputs.
    const Exprs inputs = ops::kernel_inputs_of(lowered);
    const size_t input = std::min(operand, inputs.size() - 1);
    const Expr kernel = writing_over(module().find_as<PrimFunc>(name), input, inputs.size());
    const std::vector<Origins> own(origins_in(kernel).size(), origins);
    std::vector<Expr> args = lowered->args.to_vector();
    args[0] = add_function(with_origins(kernel, own), cat(name, "_inplace"));
    const Attr indices = std::vector{static_cast<int64_t>(input)};
    return call_op(ops::call_tir_inplace, args, {{"inplace_indices", indices}},
                   lowered->sinfo_args);
  }

  const Module& input_;
  ModuleMemory input_memory_{input_};
  std::optional<Liveness> liveness_;
  Name analysed_;
  Legalizer legalizer_{*this};
  std::unordered_map<const Var*, size_t> overwritten_;
  std::unordered_set<std::string_view> templates_;  // Kernels that were made only to be copied.
};

}  // namespace

Module dataflow_use_inplace_calls(const Module& module, PassContext& context) {
  remark_if_outside_dataflow(module, context,
                             [](const Op& op) { return contains(overwriting_ops, op.name); });
  return InplaceInserter(module, context).run();
}

}  // namespace relax::passes
