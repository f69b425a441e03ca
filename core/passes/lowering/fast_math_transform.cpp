// Lowers exp, erf, tanh and softmax to kernels that trade the last bits of accuracy for speed.
//
//                             def fast_tanh(x, out):
//                                 c = max(-9, min(9, x[i]))
//   y = R.tanh(x)     =>          out[i] = c * P(c * c) / Q(c * c)
//
//                             y = R.call_tir(cls.fast_tanh, (x,), out_sinfo=...)
//
// P and Q are polynomials. A loop of multiplications and additions can be vectorised, where a call
// of the C library cannot. The coefficients are fitted to float32, so most other dtypes get a
// kernel that calls the exact function.
#include <numbers>
#include <span>

#include "core/builder/rewriter.h"
#include "core/ops/inference.h"
#include "core/ops/legalize_call.h"
#include "core/ops/stages.h"
#include "core/passes/lowering/lowering.h"

namespace relax::passes {
namespace {

using ops::each_element;

// Highest power first.
using Coefficients = std::span<const double>;

// Horner's rule.
Scalar polynomial(Coefficients coefficients, Scalar x) {
  Scalar value = number(coefficients[0], x->dtype);
  for (const double next : coefficients.subspan(1)) value = x * value + number(next, x->dtype);
  return value;
}

// x * P(x * x) / Q(x * x), which is an odd function, as erf and tanh are.
Scalar odd_ratio(Scalar x, Coefficients above, Coefficients below) {
  return x * polynomial(above, x * x) / polynomial(below, x * x);
}

// With x = n * ln 2 + r, e^x is 2^n * e^r. The first is a float with n written into its exponent,
// and r is small enough for a short series.
Scalar approximate_exp(Scalar x) {
  constexpr double series[] = {0.00019875691214110702, 0.0013981999363750219, 0.008333452045917511,
                               0.041665796190500259,   0.1666666567325592,    0.5};
  constexpr double ln_2 = std::numbers::ln2_v<float>;
  constexpr double inverse_of_ln_2 = std::numbers::log2e_v<float>;
  constexpr int exponent_bias = 127;
  constexpr int fraction_bits = 23;

  const Scalar in_range =
      maximum(minimum(x, float_imm(88.376266479492188)), float_imm(-88.376258850097656));
  const Scalar n = math("floor", in_range * float_imm(inverse_of_ln_2) + float_imm(0.5));
  const Scalar r = in_range - n * float_imm(ln_2);
  Scalar sum;
  for (const double next : series) sum = sum ? sum * r + float_imm(next) : float_imm(next);
  const Scalar bits =
      intrinsic("shift_left", dtypes::int32,
                {cast(n + exponent_bias, dtypes::int32), int_imm(fraction_bits, dtypes::int32)});
  return maximum(
      intrinsic(intrinsics::reinterpret, dtypes::float32, {bits}) * (sum * r * r + r + 1), x);
}

Tensor fast_exp(Kernel& k, Tensor x) {
  return each_element(k, "T_fast_exp", x, [](Scalar element) {
    return element->dtype == dtypes::float32 ? approximate_exp(element) : math("exp", element);
  });
}

Tensor fast_erf(Kernel& k, Tensor x) {
  static constexpr double above[] = {-2.7261423674040941e-10, 2.7706814620387377e-08,
                                     -2.101023937939317e-06,  -5.6925062381196767e-05,
                                     -0.00073499063728377223, -0.0029545999132096767,
                                     -0.016096033155918121};
  static constexpr double below[] = {-1.4566071513399947e-05, -0.00021337404905352741,
                                     -0.001682827016338706, -0.0073733292520046234,
                                     -0.014264739118516445};
  if (x.dtype() != dtypes::float32 && x.dtype() != dtypes::float16)
    return each_element(k, "T_erf", x, [](Scalar element) { return math("erf", element); });
  return each_element(k, "T_fast_erf", x, [](Scalar element) {
    return odd_ratio(maximum(minimum(element, 4), -4), above, below);
  });
}

Tensor fast_tanh(Kernel& k, Tensor x) {
  static constexpr double above[] = {
      -2.76076847742355e-16,  2.0001879048247699e-13, -8.60467152213735e-11, 5.1222970903711401e-08,
      1.4857223571797901e-05, 0.00063726192887543596, 0.0048935245589178597};
  static constexpr double below[] = {1.1982583946670199e-06, 0.000118534705686654,
                                     0.0022684346324390002, 0.0048935251855438504};
  if (x.dtype() != dtypes::float32)
    return each_element(k, "T_fast_tanh", x, [](Scalar element) { return math("tanh", element); });
  x = each_element(k, "T_minimum", x, [](Scalar element) { return minimum(9, element); });
  x = each_element(k, "T_maximum", x, [](Scalar element) { return maximum(-9, element); });
  return each_element(k, "T_fast_tanh", x,
                      [](Scalar element) { return odd_ratio(element, above, below); });
}

Tensor fast_softmax(Kernel& k, Tensor x) {
  const size_t axis = ops::axis_attr(k, x.rank());
  const Tensor peak = ops::peak_of_lines(k, x, axis);
  const Tensor below_peak =
      k.map("T_softmax_delta", axes_over(x.shape(), "i"),
            [&](const Index& i) { return x[i] - peak[ops::without_entry(i, axis)]; });
  return ops::shares_of_lines(k, fast_exp(k, below_peak), axis);
}

using Formula = Tensor (*)(Kernel&, Tensor);

// Null for the other operators.
Formula formula_for(const Op& op) {
  if (op.name == "exp") return fast_exp;
  if (op.name == "erf") return fast_erf;
  if (op.name == "tanh") return fast_tanh;
  return op.name == "nn.softmax" ? fast_softmax : nullptr;
}

}  // namespace

Module fast_math_transform(const Module& module, PassContext& context) {
  const auto approximate = [&](Expr value, Builder& builder) -> Expr {
    const auto* call = value->as<Call>();
    const Formula formula = call && call->op ? formula_for(*call->op) : nullptr;
    if (!formula) return value;
    if (!has_known_operands(call)) {
      context.remark(builder.origins,
                     cat("R.", call->op->name, " is left, because the shape of its operand is not ",
                         "known; R.match_cast can give its sizes names"));
      return value;
    }
    return Legalizer(builder).call_kernel(call, [&](Kernel& k) {
      k.name = "fast_" + k.name;
      k.output(formula(k, k.input(0)));
    });
  };
  return rewrite_values(module, approximate, {.is_alphabetical = true});
}

}  // namespace relax::passes
