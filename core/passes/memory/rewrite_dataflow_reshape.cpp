// Stops copying a tensor just to give it another shape.
//
//   b = R.call_tir(cls.reshape, (a,), ...)      =>      b = R.reshape(a, R.shape([2, 6]))
//
// This undoes LegalizeOps for each kernel that turns out to keep its elements in order, whatever
// operator it came from. At run time R.reshape is a view of the same memory, and costs nothing.
// The output of a dataflow block keeps its copy, so that a result never aliases an argument,
// and so does a tensor that an in-place call could tell from its source.

#include "core/analysis/copying_kernels.h"
#include "core/ops/calls.h"
#include "core/ops/registry.h"
#include "core/ops/shapes.h"
#include "core/passes/memory/memory.h"
#include "core/passes/pass_rewriter.h"

namespace relax::passes {
namespace {

class ReshapeRestorer : public PassRewriter {
 public:
  using PassRewriter::PassRewriter;

 private:
  void rewrite_block(const BindingBlock& block) override {
    const ScopedValue nested(is_under_effects_, is_under_effects_ || !block.is_dataflow);
    Rewriter::rewrite_block(block);
  }

  void rewrite_binding(const Binding& binding) override {
    Expr value = rewrite(binding.value);
    const Call* call = as_call_of(ops::call_tir, value);
    if (call && only_reshapes(call)) {
      if (binding.var->is_dataflow && !is_under_effects_) {
        if (can_be_a_view(binding)) {
          value = call_op(op_named("reshape"),
                          {ops::kernel_inputs_of(call)[0], shape_expr(*call->sinfo->dims)});
        }
      } else {
        remark(binding.var->name, " only reshapes, but keeps its copy: it is ",
               is_under_effects_ ? "not in one of the function's own dataflow blocks"
                                 : "an output of its dataflow block");
      }
    }
    rebind(binding, value);
  }

  bool can_be_a_view(const Binding& copy) {
    const Expr source = ops::kernel_inputs_of(copy.value->as<Call>())[0];
    if (aliasing().try_to_share(copy.var, source, copy.var)) return true;
    aliasing().tvm_differs(origins,
                           "makes this copy a view, although it or its source is then overwritten "
                           "while the other is needed");
    return false;
  }

  bool only_reshapes(const Call* call) {
    const Exprs inputs = ops::kernel_inputs_of(call);
    const auto* kernel = ops::kernel_of(call, module());
    if (!kernel || inputs.empty()) return false;
    const auto [verdict, is_new] = verdicts_.try_emplace(kernel);
    if (is_new) verdict->second = copies_in_order(kernel);
    // A slice from the start also keeps the order, but has fewer elements.
    const StructInfo from = inputs[0]->sinfo;
    const StructInfo to = call->sinfo;
    if (!verdict->second || !from->is_tensor() || !from->dims || !to->dims ||
        from->dtype != to->dtype)
      return false;
    return ops::plainly_hold_as_many(*from->dims, *to->dims) ||
           analyzer().proves_equal(ops::product_of(*from->dims), ops::product_of(*to->dims));
  }

  std::unordered_map<const PrimFunc*, bool> verdicts_;
  bool is_under_effects_ = false;  // TVM does not look into ordinary blocks, nor their branches.
};

}  // namespace

Module rewrite_dataflow_reshape(const Module& module, PassContext& context) {
  return ReshapeRestorer(module, context).rewrite_module();
}

}  // namespace relax::passes
