// Operators that work on each element of one tensor.
#include <cmath>
#include <functional>
#include <limits>

#include "core/ir/omitted_values.h"
#include "core/ops/attributes.h"
#include "core/ops/gradient_terms.h"
#include "core/ops/inference.h"
#include "core/ops/layout_rules.h"
#include "core/ops/stages.h"
#include "core/ops/tensor_ops.h"

namespace relax::ops {
namespace {

std::string_view op_name(const Kernel& k) { return k.call->op->name; }

void output_each(Kernel& k, Tensor result) {
  k.name = cat("tir_", op_name(k));
  k.output(result);
}

void lower_each(Kernel& k, FunctionRef<Scalar(Scalar)> formula) {
  output_each(k, each_element(k, k.input(0), formula));
}

Op unary(std::string_view name, std::string_view summary, void (*lower)(Kernel&),
         StructInfo (*infer)(const CallSite&) = same_as_input) {
  return {.name = name,
          .summary = summary,
          .inputs = {"x"},
          .infer = infer,
          .lower = lower,
          .layout = layouts::unary,
          .precision = Precision::Follow};
}

// One that is the intrinsic of the same name.
Op float_function(std::string_view name, std::string_view summary) {
  const auto lower = [](Kernel& k) { output_each(k, apply(k, op_name(k), k.input(0))); };
  return unary(name, summary, lower, same_as_float_input);
}

void lower_rounding(Kernel& k) {
  const Name function = op_name(k) == "round" ? "nearbyint" : op_name(k);
  lower_each(k, [&](Scalar x) {
    return x->dtype.is_integer() || x->dtype.is_bool() ? x : math(function, x);
  });
}

StructInfo infer_test(const CallSite& site) { return with_dtype(site.tensor(0), dtypes::boolean); }

Scalar is_nan(Scalar x) {
  if (!x->dtype.is_float()) return bool_imm(false);
  return intrinsic("isnan", dtypes::boolean, {x->dtype.bits == 16 ? cast(x, dtypes::float32) : x});
}

Scalar is_infinite(Scalar x) {
  if (!x->dtype.is_float()) return bool_imm(false);
  const Scalar infinity = number(std::numeric_limits<double>::infinity(), x->dtype);
  return logical_and(equal(absolute(x), infinity), logical_not(is_nan(x)));
}

Scalar is_finite(Scalar x) {
  return logical_and(logical_not(is_infinite(x)), logical_not(is_nan(x)));
}

Scalar sign_of(Scalar x) {
  const auto as_x = [&](double value) { return number(value, x->dtype); };
  return select(x > as_x(0), as_x(1), select(x < as_x(0), as_x(-1), as_x(0)));
}

Scalar bits_flipped(Scalar x) {
  if (x->dtype.is_float())
    fail("only integers and bools have bits to flip, but this is ", x->dtype);
  return math("bitwise_not", x);
}

void lower_abs(Kernel& k) { lower_each(k, std::ref(absolute)); }

void lower_negative(Kernel& k) {
  lower_each(k, [](Scalar x) { return x * number(-1, x->dtype); });
}

void lower_square(Kernel& k) {
  const Tensor x = k.input(0);
  output_each(k, multiply(k, x, x));
}

Term abs_gradient(const Point& p) {
  return p.g * op("where", {p.x < p.number(0), -p.number(1), p.number(1)});
}
Term cos_gradient(const Point& p) { return -p.g * op("sin", {p.x}); }
Term exp_gradient(const Point& p) { return p.g * p.y; }
Term log_gradient(const Point& p) { return p.g / p.x; }
Term negative_gradient(const Point& p) { return -p.g; }
Term sigmoid_gradient(const Point& p) { return p.g * p.y * (p.number(1) - p.y); }
Term sin_gradient(const Point& p) { return p.g * op("cos", {p.x}); }
Term sqrt_gradient(const Point& p) { return p.number(0.5) * p.g / p.y; }
Term tanh_gradient(const Point& p) { return p.g * (p.number(1) - p.y * p.y); }

StructInfo infer_clip(const CallSite& site) {
  prim_operand(site, 1);
  prim_operand(site, 2);
  return site.tensor(0);
}

// A literal that an integer dtype cannot hold stands for that dtype's end.
Scalar bound_in(DType dtype, Scalar bound) {
  const Scalar real = cast(bound, dtypes::float64);
  if (dtype.is_integer() && real->kind == ScalarKind::Float) {
    const double past_highest = std::ldexp(1, dtype.bits - (dtype.is_int() ? 1 : 0));
    if (real->float_value >= past_highest) return highest_value(dtype);
    if (real->float_value < (dtype.is_int() ? -past_highest : 0)) return lowest_value(dtype);
  }
  return cast(bound, dtype);
}

void lower_clip(Kernel& k) {
  const Tensor x = k.input(0);
  const Scalar low = bound_in(x.dtype(), k.scalar(1));
  const Scalar high = bound_in(x.dtype(), k.scalar(2));
  output_each(
      k, each_element(k, x, [&](Scalar element) { return maximum(minimum(element, high), low); }));
}

StructInfo infer_conversion(const CallSite& site) {
  return with_dtype(site.tensor(0), site.attr("dtype").to_dtype());
}

Expr convert_scalar_constant(const Call* call, Builder&) {
  const Scalar literal = known_scalar(call->args[0]);
  if (!literal || call->sinfo->dtype.is_void()) return call;
  return scalar_constant(cast(literal, call->sinfo->dtype));
}

void lower_astype(Kernel& k) {
  k.name = "cast";
  k.output(each_element(k, k.input(0), [&](Scalar x) { return cast(x, k.result_dtype()); }));
}

void astype_gradient(Backward& b) {
  if (b.is_wanted[0] && b.tensor(0)->dtype.is_float() && !b.call->sinfo->dtype.is_float())
    return b.tvm_differs(0, "passes through a conversion to ", b.call->sinfo->dtype,
                         ", which has no slope");
  b.give(0, op("astype", {b.grad}, {{"dtype", b.tensor(0)->dtype}}));
}

}  // namespace

std::vector<Op> unary_ops() {
  return {
      float_function("acos", "The arc cosine of each element."),
      float_function("acosh", "The inverse hyperbolic cosine of each element."),
      float_function("asin", "The arc sine of each element."),
      float_function("asinh", "The inverse hyperbolic sine of each element."),
      float_function("atan", "The arc tangent of each element."),
      float_function("atanh", "The inverse hyperbolic tangent of each element."),
      with_gradient(by_formula<cos_gradient>, float_function("cos", "The cosine of each element.")),
      float_function("cosh", "The hyperbolic cosine of each element."),
      with_gradient(by_formula<exp_gradient>,
                    float_function("exp", "e to the power of each element.")),
      with_gradient(by_formula<log_gradient>,
                    float_function("log", "The natural logarithm of each element.")),
      float_function("rsqrt", "One over the square root of each element."),
      with_gradient(by_formula<sigmoid_gradient>,
                    float_function("sigmoid", "1 / (1 + exp(-x)) for each element.")),
      with_gradient(by_formula<sin_gradient>, float_function("sin", "The sine of each element.")),
      float_function("sinh", "The hyperbolic sine of each element."),
      with_gradient(by_formula<sqrt_gradient>,
                    float_function("sqrt", "The square root of each element.")),
      float_function("tan", "The tangent of each element."),
      with_gradient(by_formula<tanh_gradient>,
                    float_function("tanh", "The hyperbolic tangent of each element.")),
      unary(
          "erf", "The Gauss error function of each element.",
          [](Kernel& k) { k.output(error_function(k, k.input(0))); }, same_as_float_input),

      unary("ceil", "Rounds each element up.", lower_rounding),
      unary("floor", "Rounds each element down.", lower_rounding),
      unary("round", "Rounds each element to the nearest whole number, ties to even.",
            lower_rounding),
      unary("trunc", "Rounds each element towards zero.", lower_rounding),

      with_gradient(by_formula<abs_gradient>,
                    unary("abs", "The absolute value of each element.", lower_abs)),
      with_gradient(by_formula<negative_gradient>,
                    unary("negative", "Changes the sign of each element.", lower_negative)),
      unary("square", "Each element times itself.", lower_square),
      unary("sign", "-1, 0 or 1, by the sign of each element.",
            [](Kernel& k) {
              output_each(k, each_element(k, "T_sign", k.input(0), std::ref(sign_of)));
            }),
      unary("logical_not", "True where an element is False.",
            [](Kernel& k) {
              output_each(k, each_element(k, "T_logical_not", k.input(0), std::ref(logical_not)));
            }),
      unary("bitwise_not", "Flips the bits of each element.",
            [](Kernel& k) {
              output_each(k, each_element(k, "T_bitwise_not", k.input(0), std::ref(bits_flipped)));
            }),

      unary(
          "isnan", "True where an element is not a number.",
          [](Kernel& k) { lower_each(k, std::ref(is_nan)); }, infer_test),
      unary(
          "isinf", "True where an element is infinite.",
          [](Kernel& k) { lower_each(k, std::ref(is_infinite)); }, infer_test),
      unary(
          "isfinite", "True where an element is a finite number.",
          [](Kernel& k) { lower_each(k, std::ref(is_finite)); }, infer_test),

      {.name = "clip",
       .summary = "Holds each element between a lowest and a highest value.",
       .inputs = {"x", "min", "max"},
       .infer = infer_clip,
       .lower = lower_clip},
      {.name = "astype",
       .summary = "Converts each element to another dtype.",
       .inputs = {"x"},
       .attrs = {dtype_attr("dtype")},
       .infer = infer_conversion,
       .lower = lower_astype,
       .expand = convert_scalar_constant,
       .gradient = astype_gradient,
       .layout = layouts::unary,
       .precision = Precision::Follow},
      {.name = "wrap_param",
       .summary = "Marks a parameter that mixed precision keeps in the given dtype.",
       .inputs = {"data"},
       .attrs = {dtype_attr("dtype", dtypes::float32)},
       .infer = infer_conversion,
       .run = lower_astype},
  };
}

}  // namespace relax::ops
