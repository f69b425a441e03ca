// What an operator's gradient is written with.
#pragma once

#include "core/builder/builder.h"
#include "core/builder/op.h"

namespace relax {

// A call of the forward computation, with `grad`, the gradient of the target by the call's result.
// The operator's rule gives the gradient by each operand that has one, as nested calls.
class Backward : public CallSite {
 public:
  Backward(const Call* call, Expr result, Expr grad, Builder& builder);

  // The operand's sizes; fails where they are not known.
  Scalars sizes(size_t operand) const;
  Expr shape(size_t operand) const { return shape_expr(sizes(operand)); }
  // A scalar of the first operand's dtype.
  Expr number(double value) const;

  void give(size_t operand, Expr partial) { partials[operand] = partial; }
  // Binds `value` without using up a name such as lv1, so that later ones stay TVM's.
  Expr bind(Expr value, std::string_view name) {
    return builder.emit(value, builder.fresh_name(name));
  }
  // For a gradient that is not TVM's because TVM's is wrong. The words follow "a gradient that".
  template <typename... Parts>
  void tvm_differs(size_t operand, const Parts&... parts) {
    if (!is_wanted[operand]) return;
    builder.corrections.add(
        builder.origins, cat("gives the ", call->op->inputs[operand].name, " of R.", call->op->name,
                             " a gradient that ", parts...));
  }

  Expr result;
  Expr grad;
  std::vector<Expr> partials;   // Null for an operand that the result does not vary with.
  std::vector<bool> is_wanted;  // Whether each operand varies with a variable in require_grads.
  Builder& builder;
};

}  // namespace relax
