#include "core/builder/backward.h"

#include "core/ir/scalar_ops.h"

namespace relax {

Backward::Backward(const Call* call, Expr result, Expr grad, Builder& builder)
    : CallSite(call, builder.analyzer()),
      result(result),
      grad(grad),
      partials(call->args.size()),
      is_wanted(call->args.size()),
      builder(builder) {}

Scalars Backward::sizes(size_t operand) const {
  const StructInfo type = tensor(operand);
  if (!type->dims) {
    fail("has a gradient only where its operands' shapes are known, but got ", type,
         "; name the sizes with R.match_cast");
  }
  return *type->dims;
}

Expr Backward::number(double value) const {
  const StructInfo type = tensor(0);
  if (type->dtype.is_void()) fail("has a gradient only where its dtype is known, but got ", type);
  return scalar_constant(literal(value, type->dtype));
}

}  // namespace relax
