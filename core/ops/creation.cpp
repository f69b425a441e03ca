// Operators that make a tensor from a shape and a rule.

#include <numbers>

#include "core/ir/element_bits.h"
#include "core/ir/numbers.h"
#include "core/ops/attributes.h"
#include "core/ops/gradient_terms.h"
#include "core/ops/inference.h"
#include "core/ops/stages.h"
#include "core/ops/tensor_ops.h"
#include "core/support/limits.h"

namespace relax::ops {
namespace {

const Input shape_input{"shape", Input::Form::Shape};

DType required_dtype(const CallSite& site) {
  const DType dtype = site.attr("dtype").to_dtype();
  if (dtype.is_void()) site.fail("needs a dtype, such as \"float32\"");
  return dtype;
}

StructInfo infer_filled(const CallSite& site) {
  return tensor_shaped_by(site, 0, required_dtype(site));
}

StructInfo infer_like(const CallSite& site) {
  const StructInfo x = site.tensor(0);
  return with_dtype(x, dtype_or(site, "dtype", x->dtype));
}

StructInfo fill_value(const CallSite& site) {
  const StructInfo value = site.tensor(1);
  if (value->ndim != 0)
    site.fail("needs a tensor of rank 0 for fill_value, such as R.const(1.0), but got ", value);
  return value;
}

StructInfo infer_full(const CallSite& site) {
  const StructInfo value = fill_value(site);
  return tensor_shaped_by(site, 0, dtype_or(site, "dtype", value->dtype), value->vdevice);
}

StructInfo infer_full_like(const CallSite& site) {
  fill_value(site);
  return infer_like(site);
}

void fill(Kernel& k, std::string name, Scalar value) {
  k.name = std::move(name);
  k.output(full(k, k.result_shape(), cast(value, k.result_dtype())));
}

void lower_zeros(Kernel& k) { fill(k, "zeros", number(0, k.result_dtype())); }
void lower_ones(Kernel& k) { fill(k, "ones", number(1, k.result_dtype())); }
void lower_full(Kernel& k) { fill(k, "full", k.folded_input(1)[{}]); }

void full_gradient(Backward& b) {
  const DType dtype = b.tensor(1)->dtype;
  if (!b.is_wanted[1] || !dtype.is_float() || !b.call->sinfo->dtype.is_float()) return;
  b.tvm_differs(1, "is zero");
  const bool converts = b.call->sinfo->dtype != dtype;
  b.give(1, op("sum", {converts ? op("astype", {b.grad}, {{"dtype", dtype}}) : b.grad}));
}

// The operand's value, which must be an expression that is known here.
Scalar known_value(const CallSite& site, size_t index) {
  const StructInfo sinfo = prim_operand(site, index);
  if (!sinfo->value) {
    site.fail("needs a number or a size such as R.prim_value(n) for ", input_name(site, index),
              ", but got ", sinfo);
  }
  return sinfo->value;
}

// R.arange(n) counts from 0, and the dtype follows the bounds.
const Call* desugar_arange(const CallSite& site) {
  std::vector<Expr> args = site.call->args.to_vector();
  if (args.size() == 2) args.insert(args.begin(), prim_value(int_imm(0)));

  DType dtype = dtypes::int64;
  for (Expr& bound : args) {
    if (bound->sinfo->dtype.is_integer()) continue;
    dtype = dtypes::float32;
    const Scalar value = bound->sinfo->value;
    if (value && value->kind == ScalarKind::Float &&
        site.attr("dtype").to_dtype() != dtypes::float64)
      bound = prim_value(cast(value, dtype));
  }
  return call_op(*site.call->op, args,
                 site.call->attrs.with("dtype", dtype_or(site, "dtype", dtype)));
}

Scalar count_steps(const Analyzer& analyzer, Scalar start, Scalar end, Scalar step) {
  const Scalar distance = end - start;
  if (distance->dtype.is_integer() && step->dtype.is_integer()) {
    const bool descends = as_int(step).value_or(0) < 0;
    return analyzer.simplify(descends ? floor_div(start - end - step - 1, -step)
                                      : floor_div(distance + step - 1, step));
  }
  return analyzer.simplify(
      cast(math("ceil", cast(distance, dtypes::float32) / step), dtypes::int64));
}

// For a count in whole numbers, or a literal one.
bool may_be_negative(Scalar count) {
  const bool is_whole = !any_node(count, [](Scalar node) { return node->dtype.is_float(); });
  return is_whole && !with_positive_sizes({count}).proves(count >= 0);
}

Scalar size_from(const Analyzer& analyzer, Scalar count) {
  return may_be_negative(count) ? analyzer.simplify(maximum(count, 0)) : count;
}

StructInfo infer_arange(const CallSite& site) {
  const Scalar start = known_value(site, 0);
  const Scalar end = known_value(site, 1);
  const Scalar step = known_value(site, 2);
  if (is_int(step, 0) || (step->kind == ScalarKind::Float && step->float_value == 0))
    site.fail("needs a step other than 0");
  const Scalar count = count_steps(site.analyzer, start, end, step);
  return tensor_sinfo({size_from(site.analyzer, count)}, required_dtype(site));
}

std::string arange_in_tvm(const CallSite& site) {
  const auto bound = [&](size_t index) { return known_value(site, index); };
  if (may_be_negative(count_steps(site.analyzer, bound(0), bound(1), bound(2))))
    return "has a negative size where it is empty";
  const bool descends =
      (bound(1) - bound(0))->dtype.is_integer() && as_int(bound(2)).value_or(0) < 0;
  return descends ? "has more elements than it has, where the step is negative" : "";
}

// TVM's last bits: the step is the gap between the first two values once they are rounded.
double real_in_range(DType dtype, double start, double step, int64_t index) {
  const double first = round_to(dtype, start);
  const double second = round_to(dtype, start + step);
  if (index < 2) return index == 0 ? first : second;
  const DType working = dtype == dtypes::float64 ? dtype : dtypes::float32;
  const double gap = round_to(working, second - first);
  return round_to(working, first + round_to(working, gap * static_cast<double>(index)));
}

// With literal bounds the values are known now, and need no kernel.
Expr arange_as_constant(const Call* call, Builder&) {
  for (const Expr bound : call->args) {
    const ScalarKind kind = bound->sinfo->value->kind;
    if (kind != ScalarKind::Int && kind != ScalarKind::Float) return call;
  }
  if (!as_ints(*call->sinfo->dims)) return call;
  const int64_t count = call->sinfo->dims->front()->int_value;
  if (count > limits::arange_elements)
    unsupported("R.arange of more than ", limits::arange_elements,
                " elements is not supported as a constant");

  const DType dtype = call->sinfo->dtype;
  const DType exact = dtype.is_float() ? dtypes::float64 : dtypes::int64;
  const Scalar start = cast(call->args[0]->sinfo->value, exact);
  const Scalar step = cast(call->args[2]->sinfo->value, exact);
  std::vector<std::byte> bytes(count * dtype.bytes());
  for (int64_t i = 0; i < count; ++i) {
    const double real =
        dtype.is_float() ? real_in_range(dtype, start->float_value, step->float_value, i) : 0;
    const auto whole =
        static_cast<int64_t>(start->int_value + step->int_value * static_cast<uint64_t>(i));
    store_element(dtype, &bytes[i * dtype.bytes()], {wrap_to(dtype, whole), real});
  }
  return constant({dtype, {count}, bytes});
}

void lower_arange(Kernel& k) {
  const Scalar start = k.scalar(0);
  const Scalar end = k.scalar(1);
  const Scalar step = k.scalar(2);
  const Scalar count =
      count_steps(k.analyzer, start, end, as_int(step) ? step : cast(step, dtypes::float32));
  k.output(k.map("T_arange", axes_over({size_from(k.analyzer, count)}),
                 [&](const Index& i) { return cast(start + step * i[0], k.result_dtype()); }));
}

// R.eye(n) is square.
const Call* desugar_eye(const CallSite& site) {
  std::vector<Expr> args = site.call->args.to_vector();
  if (args.size() == 2) args.insert(args.begin(), args[0]);

  return call_op(*site.call->op, args, site.call->attrs);
}

StructInfo infer_eye(const CallSite& site) {
  prim_operand(site, 2);
  return tensor_sinfo({known_value(site, 0), known_value(site, 1)}, required_dtype(site));
}

StructInfo infer_eye_like(const CallSite& site) {
  tensor_of_rank(site, 0, 2);
  prim_operand(site, 1);
  return infer_like(site);
}

void lower_eye(Kernel& k) {
  const Scalar diagonal = k.scalar(k.call->args.size() - 1);
  const Scalars shape = k.result_shape();
  const StructInfo like = k.arg(0)->sinfo;
  if (like->is_tensor() && like->dtype != k.result_dtype()) k.tvm_differs("ignores dtype");
  k.output(k.map("eye", {{"i", shape[0]}, {"j", shape[1]}}, [&](const Index& i) {
    return if_then_else(equal(i[0], i[1] - diagonal), number(1, k.result_dtype()),
                        number(0, k.result_dtype()));
  }));
}

StructInfo infer_triangle(const CallSite& site) {
  const StructInfo x = site.tensor(0);
  prim_operand(site, 1);
  if (has_rank(x) && x->ndim < 2) site.fail("needs a matrix, of rank 2 or more, but got ", x);
  return x;
}

// Keeps the elements whose row compares to their column as `keeps` says.
void lower_triangle(Kernel& k, ScalarKind keeps) {
  const Tensor x = k.input(0);
  const Scalar diagonal = k.scalar(1);
  k.output(k.map("trilu", axes_over(x.shape(), "i"), [&](const Index& i) {
    const Scalar row = i[i.size() - 2];
    const Scalar column = i.back() - diagonal;
    return select(binary(keeps, row, column), x[i], number(0, x.dtype()));
  }));
}

void triu_gradient(Backward& b) { b.give(0, op("triu", {b.grad, b.arg(1)})); }

// True becomes 1 here, and a bare fraction is float32.
const Call* desugar_hamming_window(const CallSite& site) {
  const Exprs args = rewrite_each(site.call->args, [](Expr arg) -> Expr {
    const Scalar value = arg->sinfo->value;
    if (!value) return arg;
    if (value->kind == ScalarKind::Float) return prim_value(float_imm(value->float_value));
    return as_int(value) && value->dtype.is_bool() ? prim_value(int_imm(value->int_value)) : arg;
  });
  return call_op(*site.call->op, args, site.call->attrs);
}

StructInfo infer_hamming_window(const CallSite& site) {
  const DType dtype = required_dtype(site);
  if (!dtype.is_float()) site.fail("needs a float dtype, but got ", dtype);
  for (size_t index = 1; index < 4; ++index) known_value(site, index);
  const Scalar size = known_value(site, 0);
  if (!size->dtype.is_integer() || as_int(size).value_or(1) < 1)
    site.fail("needs a whole window_size of at least 1, but got ", size);
  return tensor_sinfo({cast(size, dtypes::int64)}, dtype);
}

// alpha - beta * cos(2 pi i / (size - 1)). A periodic window is cut from one that is longer by 1.
void lower_hamming_window(Kernel& k) {
  const DType dtype = k.result_dtype();
  const Scalar size = k.result_shape()[0];
  const std::optional<int64_t> periodic = as_int(k.scalar(1));
  if (!as_int(size) || !periodic)
    k.fail("can be lowered only where window_size and periodic are literals");
  if (is_int(size, 1)) {
    k.output(k.map("const_vector", {{"i", size}}, [&](const Index&) { return number(1, dtype); }));
    return;
  }
  const Scalar length = *periodic == 0 ? size : size + 1;
  const Tensor positions =
      k.map("T_arange", axes_over({length}), [&](const Index& i) { return cast(i[0], dtype); });
  const Tensor angles =
      divide(k, multiply(k, float_imm(2 * std::numbers::pi), positions), length - 1);
  const Tensor wave = multiply(k, k.scalar(3), apply(k, "cos", angles));
  const Tensor window =
      each_element(k, subtract(k, k.scalar(2), wave), [&](Scalar x) { return cast(x, dtype); });
  k.output(*periodic == 0 ? window
                          : k.map("T_strided_slice", axes_over({size}),
                                  [&](const Index& i) { return window[i]; }));
}

}  // namespace

std::vector<Op> creation_ops() {
  const Input diagonal{"k", Input::Form::Value, 0};
  return {
      {.name = "zeros",
       .summary = "A tensor of zeros.",
       .inputs = {shape_input},
       .attrs = {dtype_attr("dtype")},
       .infer = infer_filled,
       .lower = lower_zeros,
       .gradient = no_gradient,
       .precision = Precision::Follow},
      {.name = "ones",
       .summary = "A tensor of ones.",
       .inputs = {shape_input},
       .attrs = {dtype_attr("dtype")},
       .infer = infer_filled,
       .lower = lower_ones,
       .gradient = no_gradient,
       .precision = Precision::Follow},
      {.name = "full",
       .summary = "A tensor with one value throughout.",
       .inputs = {shape_input, "fill_value"},
       .attrs = {dtype_attr("dtype", none)},
       .infer = infer_full,
       .lower = lower_full,
       .gradient = full_gradient,
       .precision = Precision::Follow},
      {.name = "zeros_like",
       .summary = "Zeros in the shape of another tensor.",
       .inputs = {"x"},
       .attrs = {dtype_attr("dtype", none)},
       .infer = infer_like,
       .lower = lower_zeros,
       .gradient = no_gradient},
      {.name = "ones_like",
       .summary = "Ones in the shape of another tensor.",
       .inputs = {"x"},
       .attrs = {dtype_attr("dtype", none)},
       .infer = infer_like,
       .lower = lower_ones,
       .gradient = no_gradient},
      {.name = "full_like",
       .summary = "One value throughout the shape of another tensor.",
       .inputs = {"x", "fill_value"},
       .attrs = {dtype_attr("dtype", none)},
       .infer = infer_full_like,
       .lower = lower_full,
       .gradient = full_gradient,
       .precision = Precision::Follow},
      {.name = "arange",
       .summary = "Evenly spaced numbers from start up to, but without, end.",
       .inputs = {"start", {"end", Input::Form::Value, none}, {"step", Input::Form::Value, 1}},
       .attrs = {dtype_attr("dtype", none)},
       .infer = infer_arange,
       .tvm_infers = arange_in_tvm,
       .lower = lower_arange,
       .expand = arange_as_constant,
       .precision = Precision::Follow,
       .desugar = desugar_arange},
      {.name = "eye",
       .summary = "An n by m matrix with ones on its k-th diagonal.",
       .inputs = {"n", {"m", Input::Form::Value, none}, diagonal},
       .attrs = {dtype_attr("dtype", dtypes::float32)},
       .infer = infer_eye,
       .lower = lower_eye,
       .precision = Precision::Follow,
       .desugar = desugar_eye},
      {.name = "eye_like",
       .summary = "Ones on the k-th diagonal, in the shape of another matrix.",
       .inputs = {"x", diagonal},
       .attrs = {dtype_attr("dtype", none)},
       .infer = infer_eye_like,
       .lower = lower_eye},
      {.name = "hamming_window",
       .summary = "A raised cosine, for tapering a signal.",
       .inputs = {"window_size", "periodic", "alpha", "beta"},
       .attrs = {dtype_attr("dtype")},
       .infer = infer_hamming_window,
       .lower = lower_hamming_window,
       .precision = Precision::Follow,
       .desugar = desugar_hamming_window},
      {.name = "tril",
       .summary = "Zeroes what is above the k-th diagonal.",
       .inputs = {"x", diagonal},
       .infer = infer_triangle,
       .lower = [](Kernel& k) { lower_triangle(k, ScalarKind::GreaterEqual); }},
      {.name = "triu",
       .summary = "Zeroes what is below the k-th diagonal.",
       .inputs = {"x", diagonal},
       .infer = infer_triangle,
       .lower = [](Kernel& k) { lower_triangle(k, ScalarKind::LessEqual); },
       .gradient = triu_gradient},
  };
}

}  // namespace relax::ops
