// A linear layer multiplies by a transposed weight, so its gradient transposes twice, and
// transposes a product. With T for swapping the last two axes:
//
//   T(T(a))  =>  a          T(a @ b)  =>  T(b) @ T(a)

#include "core/builder/rewriter.h"
#include "core/ops/registry.h"
#include "core/ops/shapes.h"
#include "core/passes/training/gradient/stages.h"

namespace relax::passes {
namespace {

// What `value`, which may be null, is the transpose of; else null.
Expr transposed_in(Expr value) {
  const Call* call = value ? as_call_of(op_named("permute_dims"), value) : nullptr;
  const int rank = call ? call->args[0]->sinfo->ndim : 0;
  if (rank < 2) return nullptr;
  const Attr& axes = call->attrs.at("axes");
  const bool is_transpose = axes.is_none() ? rank == 2 : axes.to_ints() == ops::transposition(rank);
  return is_transpose ? call->args[0] : nullptr;
}

class TransposeSimplifier : public Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  void rewrite_binding(const Binding& binding) override {
    Expr value = rewrite(binding.value);
    const Expr operand = transposed_in(value);
    const Expr source = operand ? value_of(operand) : nullptr;
    const Call* product = source ? as_call_of(op_named("matmul"), source) : nullptr;
    if (const Expr original = transposed_in(source)) {
      const auto* var = original->as<Var>();
      if (binding.var->is_dataflow || !var || !var->is_dataflow)
        return replace(binding.var, original);
      value = original;
    } else if (product && product->args[0]->sinfo->ndim > 1 && product->args[1]->sinfo->ndim > 1) {
      inherit_origins(operand->as<Var>());
      value = call_op(*product->op, {transpose(product->args[1]), transpose(product->args[0])},
                      product->attrs);
    }
    rebind(binding, value);
  }

  Expr transpose(Expr matrix) const {
    if (const Expr original = transposed_in(value_of(matrix))) return original;
    return call_op(op_named("permute_dims"), {matrix},
                   {{"axes", ops::transposition(matrix->sinfo->ndim)}});
  }
};

}  // namespace

const Function* simplify_transposes(const Module& module, const Function* function) {
  return TransposeSimplifier(module).rewrite_function(function);
}

}  // namespace relax::passes
