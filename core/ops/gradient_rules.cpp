// In each rule, `g` is the gradient by the result `y`, and `x` and `w` are the operands. The forms
// and the order of the calls are those that TVM prints.
#include "core/ops/gradient_rules.h"

#include "core/builder/backward.h"
#include "core/ops/inference.h"
#include "core/ops/registry.h"
#include "core/ops/window.h"

namespace relax::ops::gradients {
namespace {

// An expression, wrapped so that rules can use operators.
struct Term {
  Term(Expr expr) : expr(expr) {}
  operator Expr() const { return expr; }
  Expr expr;
};

Term op(std::string_view name, Exprs args, Attrs attrs = {}) {
  const Op& record = op_named(name);
  return call_op(record, args, complete_attrs(record, attrs));
}
Term operator+(Term a, Term b) { return op("add", {a, b}); }
Term operator-(Term a, Term b) { return op("subtract", {a, b}); }
Term operator*(Term a, Term b) { return op("multiply", {a, b}); }
Term operator/(Term a, Term b) { return op("divide", {a, b}); }
Term operator-(Term a) { return op("negative", {a}); }

bool are_equal(const Backward& b, Scalars left, Scalars right) {
  return std::ranges::equal(left, right,
                            [&](Scalar m, Scalar n) { return b.analyzer.proves_equal(m, n); });
}

// An operand that was broadcast has fed many elements, and gets the sum of their gradients.
void give_summed(Backward& b, size_t operand, Expr partial) {
  partial = b.builder.normalize(partial);
  const std::optional<Scalars> sizes = partial->sinfo->dims;
  const bool fits = sizes && are_equal(b, *sizes, b.sizes(operand));
  b.give(operand, fits ? partial : op("collapse_sum_to", {partial, b.shape(operand)}).expr);
}

// What an element-wise formula is written in.
struct Point {
  explicit Point(Backward& b) : b(b), x(b.arg(0)), w(b.call->args.back()), y(b.result), g(b.grad) {}

  Term number(double value) const { return b.number(value); }
  // Nothing flows back to an operand where it lost.
  Term unless(Term lost) const { return op("where", {lost, number(0), g}); }
  void give(Term by_x) const { b.give(0, by_x); }
  void give(Term by_x, Term by_w) const {
    give_summed(b, 0, by_x);
    give_summed(b, 1, by_w);
  }

  Backward& b;
  Term x, w, y, g;
};

Term less(Term a, Term b) { return op("less", {a, b}); }
Term at_least(Term a, Term b) { return op("greater_equal", {a, b}); }

Term sum_along(Term x, const Attr& axes) {
  return op("sum", {x}, {{"axis", axes}, {"keepdims", true}});
}

Term with_axis(Term x, int64_t axis) { return op("expand_dims", {x}, {{"axis", axis}}); }

Term permuted(Term x, const std::vector<int64_t>& axes) {
  return op("permute_dims", {x}, {{"axes", axes}});
}

Term transposed(Term x) {
  const std::vector<size_t> all = all_axes(x.expr->sinfo->ndim);
  std::vector<int64_t> axes(all.begin(), all.end());
  std::swap(axes[axes.size() - 2], axes.back());
  return permuted(x, axes);
}

Term sliced(Term x, Scalars axes, Scalars begin, Scalars end, bool is_inbound = false) {
  const auto tuple = [](Scalars values) -> Expr {
    return tuple_expr(map_each(values, [](Scalar value) -> Expr { return prim_value(value); }));
  };
  return op("strided_slice", {x, tuple(axes), tuple(begin), tuple(end)},
            {{"assume_inbound", is_inbound}});
}

// `x`, of the shape of a reduction's result, lined up with the reduction's operand.
Term with_reduced_axes(const Backward& b, Term x) {
  const Attr& axes = b.attr("axis");
  if (b.attr("keepdims").to_bool() || axes.is_none() || axes.to_ints().empty()) return x;
  return op("expand_dims", {x}, {{"axis", axes}});
}

std::vector<Scalar> reduced_sizes(const Backward& b) {
  const Scalars sizes = b.sizes(0);
  return entries_at(sizes, reduced_axes(b, static_cast<int>(sizes.size())));
}

// The product of `sizes`, as a scalar tensor. No operator makes one of a symbolic size, so ones are
// counted.
Term count_of(const Backward& b, Scalars sizes) {
  if (const auto count = as_int(product_of(sizes))) return b.number(static_cast<double>(*count));
  return op("sum", {op("ones", {shape_expr(sizes)}, {{"dtype", b.tensor(0)->dtype}})});
}

void give_pooled(Backward& b, std::string_view backward_op) {
  b.give(0, op(backward_op, {b.grad, b.arg(0)}, b.call->attrs));
  if (b.attr("dilation").to_ints() != std::vector<int64_t>{1, 1})
    b.admit(0, "ignores the dilation");
}

}  // namespace

void none(Backward& /*b*/) {}

void abs(Backward& b) {
  const Point p(b);
  p.give(p.g * op("where", {less(p.x, p.number(0)), -p.number(1), p.number(1)}));
}

void cos(Backward& b) {
  const Point p(b);
  p.give(-p.g * op("sin", {p.x}));
}

void exp(Backward& b) {
  const Point p(b);
  p.give(p.g * p.y);
}

void log(Backward& b) {
  const Point p(b);
  p.give(p.g / p.x);
}

void negative(Backward& b) {
  const Point p(b);
  p.give(-p.g);
}

void sigmoid(Backward& b) {
  const Point p(b);
  p.give(p.g * p.y * (p.number(1) - p.y));
}

void sin(Backward& b) {
  const Point p(b);
  p.give(p.g * op("cos", {p.x}));
}

void sqrt(Backward& b) {
  const Point p(b);
  p.give(p.number(0.5) * p.g / p.y);
}

void tanh(Backward& b) {
  const Point p(b);
  p.give(p.g * (p.number(1) - p.y * p.y));
}

void relu(Backward& b) {
  const Point p(b);
  p.give(p.unless(less(p.x, p.number(0))));
}

void silu(Backward& b) {
  const Point p(b);
  const Term s = op("sigmoid", {p.x});
  p.give(p.g * (s + p.y * (p.number(1) - s)));
}

void add(Backward& b) {
  const Point p(b);
  p.give(p.g, p.g);
}

void subtract(Backward& b) {
  const Point p(b);
  p.give(p.g, -p.g);
}

void multiply(Backward& b) {
  const Point p(b);
  p.give(p.g * p.w, p.g * p.x);
}

void divide(Backward& b) {
  const Point p(b);
  p.give(p.g / p.w, -p.g * p.y / p.w);
}

void maximum(Backward& b) {
  const Point p(b);
  p.give(p.unless(less(p.x, p.w)), p.unless(at_least(p.x, p.w)));
}

void minimum(Backward& b) {
  const Point p(b);
  p.give(p.unless(at_least(p.x, p.w)), p.unless(less(p.x, p.w)));
}

void power(Backward& b) {
  const Point p(b);
  p.give(p.g * p.w * op("power", {p.x, p.w - p.number(1)}), p.g * p.y * op("log", {p.x}));
}

void astype(Backward& b) { b.give(0, op("astype", {b.grad}, {{"dtype", b.tensor(0)->dtype}})); }

void where(Backward& b) {
  const Expr zero = scalar_constant(literal(0, b.tensor(1)->dtype));
  b.give(1, op("where", {b.arg(0), b.grad, zero}));
  b.give(2, op("where", {b.arg(0), zero, b.grad}));
  for (const size_t i : {1, 2}) {
    const std::optional<Scalars> whole = b.call->sinfo->dims;
    if (whole && b.tensor(i)->dims && !are_equal(b, *whole, b.sizes(i)))
      b.admit(i, "is not summed over the axes that were broadcast; use R.broadcast_to first");
  }
}

void full(Backward& b) { b.admit(1, "is taken to be zero; use R.broadcast_to"); }

void triu(Backward& b) { b.give(0, op("triu", {b.grad, b.arg(1)})); }

void broadcast_to(Backward& b) { b.give(0, op("collapse_sum_to", {b.grad, b.shape(0)})); }

void reshape(Backward& b) { b.give(0, op("reshape", {b.grad, b.shape(0)})); }

void expand_dims(Backward& b) { b.give(0, op("squeeze", {b.grad}, b.call->attrs)); }

void permute_dims(Backward& b) {
  if (b.attr("axes").is_none()) return b.give(0, op("permute_dims", {b.grad}));
  const std::vector<int64_t> axes = b.attr("axes").to_ints();
  std::vector<int64_t> inverse(axes.size());
  for (size_t i = 0; i < axes.size(); ++i) inverse[checked_axis(b, axes[i], axes.size())] = i;
  b.give(0, permuted(b.grad, inverse));
}

void concat(Backward& b) {
  if (b.attr("axis").is_none()) b.fail("without an axis has no gradient; give axis=0");
  const List<StructInfo> parts = b.arg(0)->sinfo->fields;
  if (parts.size() == 1) return b.give(0, tuple_expr({b.grad}));
  std::vector<Scalar> edges{int_imm(0)};
  for (const StructInfo part : parts) {
    if (!part->dims) b.fail("has a gradient only where shapes are known, but got ", part);
    edges.push_back(edges.back() + (*part->dims)[axis_attr(b, part->ndim)]);
  }
  if (const auto cuts = as_ints(Scalars(edges).slice(1, parts.size()))) {
    return b.give(
        0, op("split", {b.grad}, {{"indices_or_sections", *cuts}, {"axis", b.attr("axis")}}));
  }
  // R.split cannot cut at a symbolic place.
  const Scalar axis = int_imm(axis_attr(b, parts[0]->ndim));
  std::vector<Expr> pieces(parts.size());
  for (size_t i = 0; i < parts.size(); ++i)
    pieces[i] = sliced(b.grad, {axis}, {edges[i]}, {edges[i + 1]}, true);
  b.give(0, tuple_expr(pieces));
}

void split(Backward& b) {
  const bool is_whole = !b.call->sinfo->is_tuple();
  b.give(0, is_whole ? b.grad : op("concat", {b.grad}, {{"axis", b.attr("axis")}}).expr);
}

void take(Backward& b) {
  b.give(0, op("grad.take_backward", {b.grad, b.arg(0), b.arg(1)}, {{"axis", b.attr("axis")}}));
  if (b.attr("mode").to_string() != "fast") b.admit(0, "holds only for indices that are in range");
}

void sum(Backward& b) { b.give(0, op("broadcast_to", {with_reduced_axes(b, b.grad), b.shape(0)})); }

void mean(Backward& b) {
  const Term share = Term(b.grad) / count_of(b, reduced_sizes(b));
  b.give(0, op("broadcast_to", {with_reduced_axes(b, share), b.shape(0)}));
}

// 2 (x - mean) / n, multiplied out.
void variance(Backward& b) {
  const Term x = b.arg(0);
  const std::vector<Scalar> sizes = reduced_sizes(b);
  const auto n = as_int(product_of(sizes));
  const Term count = count_of(b, sizes);
  const Term of_x = n ? Term(b.number(2.0 / *n)) : b.number(2) / count;
  const Term of_sum = n ? Term(b.number(2.0 / *n / *n)) : of_x / count;
  b.give(0, with_reduced_axes(b, b.grad) * (of_x * x - of_sum * sum_along(x, b.attr("axis"))));
}

// An element counts in its own sum and in all later ones.
void cumsum(Backward& b) {
  const Attr& axis = b.attr("axis");
  const Term g = b.grad;
  const Term later = sum_along(g, axis) - op("cumsum", {g}, {{"axis", axis}});
  const Term partial =
      axis.is_none() ? op("reshape", {later + op("flatten", {g}), b.shape(0)}) : later + g;
  b.give(0, op("astype", {partial}, {{"dtype", b.tensor(0)->dtype}}));
  if (b.call->attrs.is_set("exclusive")) b.admit(0, "is that of a sum that is not exclusive");
}

void matmul(Backward& b) {
  const Term x = b.arg(0);
  const Term w = b.arg(1);
  const bool x_is_vector = b.sizes(0).size() == 1;
  const bool w_is_vector = b.sizes(1).size() == 1;
  const DType dtype = b.tensor(0)->dtype;
  Term g = b.grad;
  if (b.grad->sinfo->dtype != dtype) g = op("astype", {g}, {{"dtype", dtype}});
  if (x_is_vector && w_is_vector) {
    b.give(0, g * w);
    return b.give(1, g * x);
  }
  // A vector stands for a matrix of one row on the left, and of one column on the right.
  if (x_is_vector || w_is_vector) g = with_axis(g, x_is_vector ? -2 : -1);
  give_summed(b, 0, op("matmul", {g, w_is_vector ? with_axis(w, 0) : transposed(w)}));
  const Term by_w = op("matmul", {x_is_vector ? with_axis(x, 1) : transposed(x), g});
  give_summed(b, 1, w_is_vector ? op("squeeze", {by_w}, {{"axis", int64_t{-1}}}) : by_w);
}

void softmax(Backward& b) {
  const Point p(b);
  p.give((p.g - sum_along(p.g * p.y, b.attr("axis"))) * p.y);
}

void log_softmax(Backward& b) {
  const Point p(b);
  p.give(p.g - sum_along(p.g, b.attr("axis")) * op("exp", {p.y}));
}

void cross_entropy(Backward& b) {
  const Point p(b);
  const Term g = b.sizes(0).size() > 1 ? p.g / count_of(b, {b.sizes(0)[0]}) : p.g;
  b.give(0, -g * p.w);
  b.give(1, -g * p.x);
}

void nll_loss(Backward& b) {
  std::vector<Expr> args = b.call->args.to_vector();
  args.insert(args.begin(), b.grad);
  b.give(0, op("grad.nll_loss_backward", args, b.call->attrs));
  if (b.call->args.size() > 2) b.admit(2, "is taken to be zero");
}

// By the data, the filters run backwards. By the filters, the result's gradient slides over the
// data as a filter would, with batch and channels changing places, and strides with dilation.
void conv2d(Backward& b) {
  const Attrs attrs = b.call->attrs;
  if (b.attr("data_layout").to_string() != "NCHW" || b.attr("out_layout").to_string() != "NCHW" ||
      b.attr("kernel_layout").to_string() != "OIHW") {
    b.fail("in layouts other than NCHW and OIHW is not supported by Gradient; run ConvertLayout ",
           "after it");
  }
  const Scalars data = b.sizes(0);
  const Scalars filter = b.sizes(1);
  // The rows and columns at the far end that no window reached.
  std::vector<int64_t> unreached;
  bool is_too_large = false;
  for (const Sliding& along : sliding_of(b)) {
    const size_t axis = 2 + unreached.size();
    const auto rest =
        as_int(b.analyzer.simplify(floor_mod(along.room(data[axis], filter[axis]), along.stride)));
    if (!rest) b.fail("with a stride along a symbolic size is not supported by Gradient");
    unreached.push_back(*rest);
    is_too_large = is_too_large || *rest >= along.dilation;
  }
  b.give(0, op("nn.conv2d_transpose", {b.grad, b.arg(1)},
               attrs.with("kernel_layout", Name("IOHW")).with("output_padding", unreached)));

  Term x = b.arg(0);
  if (const int64_t groups = b.attr("groups").to_int(); groups > 1) {
    const Scalar each = floor_div(data[1], groups);
    x = op("reshape", {x, shape_expr({data[0], int_imm(groups), each, data[2], data[3]})});
    x = op("reshape",
           {permuted(x, {1, 0, 2, 3, 4}), shape_expr({data[0] * groups, each, data[2], data[3]})});
  }
  const Term by_filter = op("nn.conv2d", {x, b.grad},
                            attrs.with("strides", b.attr("dilation"))
                                .with("dilation", b.attr("strides"))
                                .with("data_layout", Name("CNHW"))
                                .with("kernel_layout", Name("IOHW"))
                                .with("out_layout", Name("CNHW")));
  const Scalar zero = int_imm(0);
  b.give(1, is_too_large ? sliced(by_filter, {zero, int_imm(1), int_imm(2), int_imm(3)},
                                  {zero, zero, zero, zero}, filter)
                         : by_filter);
}

void max_pool2d(Backward& b) { give_pooled(b, "grad.max_pool2d_backward"); }

void avg_pool2d(Backward& b) { give_pooled(b, "grad.avg_pool2d_backward"); }

}  // namespace relax::ops::gradients
