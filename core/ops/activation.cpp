// The non-linear functions between a network's layers.
#include <cmath>
#include <numbers>

#include "core/ops/attributes.h"
#include "core/ops/gradient_terms.h"
#include "core/ops/inference.h"
#include "core/ops/layout_rules.h"
#include "core/ops/registry.h"
#include "core/ops/stages.h"
#include "core/ops/tensor_ops.h"

namespace relax::ops {
namespace {

Op activation(std::string_view name, std::string_view summary, void (*lower)(Kernel&),
              std::vector<AttrSpec> attrs = {}) {
  return {.name = name,
          .summary = summary,
          .inputs = {"data"},
          .attrs = std::move(attrs),
          .infer = same_as_float_input,
          .lower = lower};
}

// One that ConvertLayout and ToMixedPrecision carry their choices through.
Op adaptable(Op record) {
  record.layout = layouts::unary;
  record.precision = Precision::Follow;
  return record;
}

void lower_relu(Kernel& k) {
  k.output(each_element(k, k.input(0), [](Scalar x) { return maximum(x, number(0, x->dtype)); }));
}

Term relu_gradient(const Point& p) { return p.unless(p.x < p.number(0)); }

const Call* relu6_as_clip(const CallSite& site) {
  return call_op(op_named("clip"), {site.arg(0), prim_value(int_imm(0)), prim_value(int_imm(6))});
}

Scalar leak(Scalar x, Scalar slope) { return select(x > number(0, x->dtype), x, x * slope); }

void lower_leaky_relu(Kernel& k) {
  k.name = "leaky_relu";
  const double alpha = k.attr("alpha").to_float();
  k.output(each_element(k, k.input(0), [&](Scalar x) { return leak(x, number(alpha, x->dtype)); }));
}

StructInfo infer_prelu(const CallSite& site) {
  const StructInfo x = float_tensor(site, 0);
  site.tensor(1);
  if (has_rank(x)) axis_attr(site, x->ndim);
  return x;
}

void lower_prelu(Kernel& k) {
  const Tensor x = k.input(0);
  Tensor slope = k.input(1);
  const size_t axis = axis_attr(k, x.rank());
  if (slope.rank() != 1 ||
      (!is_int(slope.shape()[0], 1) && proves_different(k, slope.shape()[0], x.shape()[axis]))) {
    k.fail("needs one slope, or one for each of the ", x.shape()[axis],
           " channels, but alpha has shape ", slope.shape());
  }
  if (is_int(slope.shape()[0], 1)) {
    slope = k.map("slope_broadcasted", {{"c", x.shape()[axis]}},
                  [&](const Index&) { return slope[{int_imm(0)}]; });
  }
  k.output(k.map("compute", axes_over(x.shape(), "i"),
                 [&](const Index& i) { return leak(x[i], slope[{i[axis]}]); }));
}

void lower_gelu(Kernel& k) {
  const Tensor x = k.input(0);
  const Scalar half = number(0.5, x.dtype());
  const Tensor erf = error_function(k, multiply(k, x, number(std::sqrt(0.5), x.dtype())));
  k.output(multiply(k, x, add(k, half, multiply(k, erf, half))));
}

void lower_gelu_tanh(Kernel& k) {
  const Tensor x = k.input(0);
  const auto times_x = [&](double factor) { return multiply(k, number(factor, x.dtype()), x); };
  const Scalar one = number(1, x.dtype());
  const Tensor cubic = multiply(k, times_x(std::sqrt(2 / std::numbers::pi)),
                                add(k, one, multiply(k, times_x(0.044715), x)));
  k.output(multiply(k, times_x(0.5), add(k, one, apply(k, "tanh", cubic))));
}

void lower_silu(Kernel& k) {
  const Tensor x = k.input(0);
  k.output(multiply(k, x, apply(k, "sigmoid", x)));
}

Term silu_gradient(const Point& p) {
  const Term s = op("sigmoid", {p.x});
  return p.g * (s + p.y * (p.number(1) - s));
}

void lower_selu(Kernel& k) {
  const Tensor x = k.input(0);
  const auto as_x = [&](double value) { return number(value, x.dtype()); };
  const Tensor decay =
      multiply(k, as_x(1.6732632423543772), subtract(k, apply(k, "exp", x), as_x(1)));
  const Tensor above =
      each_element(k, "T_maximum", x, [&](Scalar value) { return maximum(value, as_x(0)); });
  const Tensor below =
      each_element(k, "T_minimum", decay, [&](Scalar value) { return minimum(as_x(0), value); });
  k.output(multiply(k, as_x(1.0507009873554805), add(k, above, below)));
}

void lower_softplus(Kernel& k) {
  const Tensor data = k.input(0);
  const Scalar beta = number(k.attr("beta").to_float(), data.dtype());
  const Scalar threshold = number(k.attr("threshold").to_float(), data.dtype());
  const bool may_overflow =
      threshold->float_value > std::log(highest_value(data.dtype())->float_value);
  if (may_overflow) k.tvm_differs("overflows in ", data.dtype(), " below its threshold");
  const auto smooth = [&](Scalar z) {
    if (!may_overflow) return math("log", 1 + math("exp", z));
    return maximum(z, 0) + math("log", 1 + math("exp", -absolute(z)));
  };
  k.output(each_element(k, data, [&](Scalar x) {
    return select(beta * x > threshold, x, 1 / beta * smooth(beta * x));
  }));
}

StructInfo infer_softmax(const CallSite& site) {
  const StructInfo x = site.tensor(0);
  if (!has_rank(x)) return x;
  axis_attr(site, x->ndim);
  return float_tensor(site, 0);
}

void lower_softmax(Kernel& k) {
  const Tensor x = k.input(0);
  k.output(softmax(k, x, axis_attr(k, x.rank())));
}

Term softmax_gradient(const Point& p) {
  return (p.g - sum_along(p.g * p.y, p.site.attr("axis"))) * p.y;
}

void lower_log_softmax(Kernel& k) {
  const Tensor x = k.input(0);
  const size_t axis = axis_attr(k, x.rank());
  const Tensor peak = peak_of_lines(k, x, axis);
  const Tensor sum = reduce_lines(
      k, "compute", Reducer::Sum, x.shape(), axis,
      [&](const Index& i, const Index& line) { return math("exp", x[i] - peak[line]); });
  const Tensor result = k.map("compute", axes_over(x.shape(), "i"), [&](const Index& i) {
    const Index line = without_entry(i, axis);
    return x[i] - peak[line] - math("log", sum[line]);
  });
  k.output(k.annotate(result, "axis", static_cast<int64_t>(axis)));
}

Term log_softmax_gradient(const Point& p) {
  return p.g - sum_along(p.g, p.site.attr("axis")) * op("exp", {p.y});
}

// As in a model that is not being trained, it drops nothing.
void run_dropout(Kernel& k) {
  const Tensor x = k.input(0);
  k.output(each_element(k, x, std::identity()));
  k.output(full(k, x.shape(), number(1, x.dtype())));
}

}  // namespace

std::vector<Op> activation_ops() {
  return {
      {.name = "nn.relu",
       .summary = "Replaces negative elements by zero.",
       .inputs = {"data"},
       .infer = same_as_input,
       .lower = lower_relu,
       .gradient = by_formula<relu_gradient>,
       .layout = layouts::unary,
       .precision = Precision::Follow},
      {.name = "nn.relu6",
       .summary = "Short for R.clip(data, 0, 6).",
       .inputs = {"data"},
       .infer = same_as_input,
       .desugar = relu6_as_clip},
      activation("nn.leakyrelu", "Scales negative elements by alpha.", lower_leaky_relu,
                 {float_attr("alpha", 0.01)}),
      {.name = "nn.prelu",
       .summary = "Scales negative elements by a slope for each channel.",
       .inputs = {"data", "alpha"},
       .attrs = {int_attr("axis", 1)},
       .infer = infer_prelu,
       .lower = lower_prelu,
       .layout = layouts::along_axis},
      adaptable(
          activation("nn.gelu", "x times the normal distribution's integral up to x.", lower_gelu)),
      adaptable(activation("nn.gelu_tanh", "GELU, approximated with tanh.", lower_gelu_tanh)),
      with_gradient(by_formula<silu_gradient>,
                    adaptable(activation("nn.silu", "x times the sigmoid of x.", lower_silu))),
      adaptable(activation("nn.selu", "The scaled exponential linear unit.", lower_selu)),
      activation("nn.softplus", "log(1 + exp(beta * x)) / beta, a smooth ReLU.", lower_softplus,
                 {float_attr("beta", 1.0), float_attr("threshold", 20.0)}),
      {.name = "nn.softmax",
       .summary = "Exponentials along one axis, scaled to sum to one.",
       .inputs = {"data"},
       .attrs = {int_attr("axis", -1)},
       .infer = infer_softmax,
       .lower = lower_softmax,
       .gradient = by_formula<softmax_gradient>,
       .layout = layouts::along_axis},
      {.name = "nn.log_softmax",
       .summary = "The logarithm of the softmax along one axis.",
       .inputs = {"data"},
       .attrs = {int_attr("axis", -1)},
       .infer = infer_softmax,
       .lower = lower_log_softmax,
       .gradient = by_formula<log_softmax_gradient>},
      {.name = "nn.dropout",
       .summary = "Zeroes elements at random; gives the result and the mask.",
       .inputs = {"data"},
       .attrs = {float_attr("rate", 0.5)},
       .infer = [](const CallSite& site) { return tuple_sinfo({site.tensor(0), site.tensor(0)}); },
       .run = run_dropout,
       .layout = layouts::unary,
       .precision = Precision::Follow},
  };
}

}  // namespace relax::ops
