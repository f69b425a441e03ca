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
  // Says that what TVM gives for this operand, and we with it, is not the true gradient.
  void admit(size_t operand, std::string flaw) { flaws[operand] = std::move(flaw); }

  Expr result;
  Expr grad;
  std::vector<Expr> partials;  // Null for an operand that the result does not vary with.
  std::vector<std::string> flaws;
  Builder& builder;
};

}  // namespace relax
