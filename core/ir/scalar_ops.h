// Arithmetic as formulas and TVMScript write it: operands are converted to a common dtype, and
// literals are folded, as are `x + 0` and `x * 1`. Anything cleverer is core/arith's work.
#pragma once

#include "core/ir/scalar.h"

namespace relax {

// `value` as a literal of any dtype.
Scalar literal(double value, DType dtype);
Scalar lowest_value(DType dtype);
Scalar highest_value(DType dtype);

Scalar cast(Scalar value, DType dtype);
void unify_dtypes(Scalar& a, Scalar& b);

// Any kind from Add to Or.
Scalar binary(ScalarKind kind, Scalar a, Scalar b);
// The same node without the folding; the operands must have one dtype.
Scalar unfolded(ScalarKind kind, Scalar a, Scalar b);
inline bool is_comparison(ScalarKind kind) {
  return kind >= ScalarKind::Equal && kind <= ScalarKind::GreaterEqual;
}

// An operand that may be written as a C++ integer, which takes the other operand's dtype.
struct Operand {
  Operand(Scalar scalar) : scalar(scalar) {}
  template <std::integral Integer>
  Operand(Integer number) : number(static_cast<int64_t>(number)) {}

  Scalar scalar;
  int64_t number = 0;
};

Scalar operator+(Operand a, Operand b);
Scalar operator-(Operand a, Operand b);
Scalar operator*(Operand a, Operand b);
Scalar operator/(Operand a, Operand b);
Scalar trunc_mod(Operand a, Operand b);
Scalar floor_div(Operand a, Operand b);
Scalar floor_mod(Operand a, Operand b);
Scalar minimum(Operand a, Operand b);
Scalar maximum(Operand a, Operand b);
Scalar equal(Operand a, Operand b);
Scalar not_equal(Operand a, Operand b);
Scalar operator<(Operand a, Operand b);
Scalar operator<=(Operand a, Operand b);
Scalar operator>(Operand a, Operand b);
Scalar operator>=(Operand a, Operand b);
Scalar operator-(Scalar a);

Scalar logical_and(Scalar a, Scalar b);
Scalar logical_or(Scalar a, Scalar b);
Scalar logical_not(Scalar a);
Scalar select(Scalar condition, Scalar then_value, Scalar else_value);
Scalar if_then_else(Scalar condition, Scalar then_value, Scalar else_value);
Scalar absolute(Scalar a);

}  // namespace relax
