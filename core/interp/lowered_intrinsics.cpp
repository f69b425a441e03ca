// A formula rounds at each step, so its last bit may differ from the true value's. These are the
// formulas that give the bits that TVM gives on a CPU.

#include "core/interp/lowered_intrinsics.h"

#include <numbers>

#include "core/ir/scalar_ops.h"

namespace relax {

Scalar lower_intrinsic(Scalar call) {
  if (call->operands.size() != 1) return {};
  const Scalar x = call->operands[0];
  const Name name = call->name;
  if (is_call(call, intrinsics::likely)) return x;
  if (!x->dtype.is_float()) return {};
  const auto of = [&](Name function, Scalar argument) {
    return intrinsic(function, x->dtype, {argument});
  };
  if (name == "isnan") return unfolded(ScalarKind::NotEqual, x, x);
  if (name == "rsqrt") return 1 / of("sqrt", x);
  if (name == "sigmoid") return 1 / (1 + of("exp", -x));
  if (name == "exp10") return of("exp", x * literal(std::numbers::ln10, x->dtype));
  if (name == "tan") return of("sin", x) / of("cos", x);
  if (name == "atanh") return (of("log", 1 + x) - of("log", 1 - x)) / 2;
  if (name == "tanh") {
    // The exponent is never positive, so nothing overflows.
    const Scalar decay = of("exp", of("fabs", x) * -2);
    return select(x >= 0, 1 - decay, decay - 1) / (1 + decay);
  }
  return {};
}

}  // namespace relax
