// Operators that sum a tensor up along some of its axes, in one way or another.
#include "core/ops/attributes.h"
#include "core/ops/gradient_terms.h"
#include "core/ops/inference.h"
#include "core/ops/layout_rules.h"
#include "core/ops/registry.h"
#include "core/ops/runtime.h"
#include "core/ops/stages.h"
#include "core/ops/tensor_ops.h"

namespace relax::ops {
namespace {

bool keeps_dims(const CallSite& site) { return site.attr("keepdims").to_bool(); }

void reduction_layout(LayoutSite& site) {
  const Arrangement& data = site.held(0);
  const std::vector<size_t> axes = reduced_axes(site, data.rank());
  site.use(data);
  site.set("axis", layouts::positions_of(axes, data));
  if (!site.attr("keepdims").to_bool()) site.result = data.without_axes(axes);
}

Op reduction(std::string_view name, std::string_view summary, void (*lower)(Kernel&),
             StructInfo (*infer)(const CallSite&) = infer_reduction) {
  return {.name = name,
          .summary = summary,
          .inputs = {"x"},
          .attrs = {ints_attr("axis", none), bool_attr("keepdims", false)},
          .infer = infer,
          .lower = lower,
          .layout = reduction_layout};
}

void lower_with(Kernel& k, Reducer reducer) {
  const Tensor x = k.input(0);
  k.output(reduce_along(k, reducer, x, reduced_axes(k, x.rank()), keeps_dims(k)));
}

void lower_mean(Kernel& k) {
  const Tensor x = wide_enough_to_average(k, k.input(0));
  k.output(mean_along(k, x, reduced_axes(k, x.rank()), keeps_dims(k)));
}

Tensor variance(Kernel& k) {
  const Tensor x = wide_enough_to_average(k, k.input(0));
  const std::vector<size_t> axes = reduced_axes(k, x.rank());
  const Tensor deviation = subtract(k, x, mean_along(k, x, axes, true));
  return mean_along(k, multiply(k, deviation, deviation), axes, keeps_dims(k));
}

void lower_deviation(Kernel& k) {
  Tensor squared = variance(k);
  if (squared.dtype().is_integer())
    squared = each_element(k, squared, [](Scalar x) { return cast(x, dtypes::float32); });
  k.output(apply(k, "sqrt", squared));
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

void sum_gradient(Backward& b) {
  b.give(0, op("broadcast_to", {with_reduced_axes(b, b.grad), b.shape(0)}));
}

void mean_gradient(Backward& b) {
  const Term share = Term(b.grad) / count_of(b, reduced_sizes(b));
  b.give(0, op("broadcast_to", {with_reduced_axes(b, share), b.shape(0)}));
}

// 2 (x - mean) / n, multiplied out.
void variance_gradient(Backward& b) {
  const Term x = b.arg(0);
  const std::vector<Scalar> sizes = reduced_sizes(b);
  const auto n = as_int(product_of(sizes));
  const Term count = count_of(b, sizes);
  const Term of_x = n ? Term(b.number(2.0 / *n)) : b.number(2) / count;
  const Term of_sum = n ? Term(b.number(2.0 / *n / *n)) : of_x / count;
  b.give(0, with_reduced_axes(b, b.grad) * (of_x * x - of_sum * sum_along(x, b.attr("axis"))));
}

void lower_position_of_best(Kernel& k, ScalarKind beats) {
  const Tensor x = k.input(0);
  const ReductionAxes loops(x.shape(), reduced_axes(k, x.rank()), keeps_dims(k));
  const Scalar position =
      offset_of(index_of(loops.reduced),
                map_each(loops.reduced, [](const Axis& axis) { return axis.extent; }));
  const Name name = x.buffer()->name;
  const Tensor best = position_of_best(k, cat(name, "_red_temp"), beats, loops.kept, loops.reduced,
                                       position, x[loops.source]);
  k.output(each_element(k, cat(name, "_red"), best, std::identity()));
}

Op best_position(std::string_view name, std::string_view summary, void (*lower)(Kernel&)) {
  return {
      .name = name,
      .summary = summary,
      .inputs = {"x"},
      .attrs = {int_attr("axis", none), bool_attr("keepdims", false)},
      .infer = [](const CallSite& site) { return with_dtype(infer_choice(site), dtypes::int64); },
      .lower = lower};
}

StructInfo infer_size(const CallSite& site) {
  site.tensor(0);
  return tensor_sinfo({}, dtypes::int64);
}

Expr expand_size(const Call* call, Builder&) {
  const Expr shape = call_op(shape_of, call->args);
  return call_op(op_named("prod"), {call_op(shape_to_tensor, {shape})});
}

void check_collapses(const CallSite& site, std::optional<Scalars> from, std::optional<Scalars> to) {
  if (!from || !to) return;
  for (size_t back = 1; back <= std::min(from->size(), to->size()); ++back) {
    const Scalar size = (*from)[from->size() - back];
    const Scalar target = (*to)[to->size() - back];
    if (!is_int(target, 1) && !site.analyzer.proves_equal(size, target)) {
      site.fail("cannot sum ", *from, " down to ", *to, ": the size ", size,
                " can stay or become 1, but not ", target);
    }
  }
}

StructInfo infer_collapse_to(const CallSite& site) {
  const StructInfo x = site.tensor(0);
  check_collapses(site, sizes_of(x), shape_operand(site, 1)->dims);
  return tensor_shaped_by(site, 1, x->dtype, x->vdevice);
}

StructInfo infer_collapse_like(const CallSite& site) {
  check_collapses(site, sizes_of(site.tensor(0)), sizes_of(site.tensor(1)));
  return with_dtype(site.tensor(1), site.tensor(0)->dtype);
}

void lower_collapse(Kernel& k) {
  k.name = "collapse_sum";
  const Tensor x = k.input(0);
  const Scalars shape = k.result_shape();
  if (shape.size() > x.rank())
    k.fail("cannot sum ", x.shape(), " down to ", shape, ", which has more axes");
  const size_t dropped = x.rank() - shape.size();
  const Axes kept = axes_over(shape);
  Axes reduced;
  Index source;
  for (size_t axis = 0; axis < x.rank(); ++axis) {
    const bool stays =
        axis >= dropped && k.analyzer.proves_equal(x.shape()[axis], shape[axis - dropped]);
    source.push_back(stays ? kept[axis - dropped].var
                           : reduced.emplace_back(cat("k", axis), x.shape()[axis]).var);
  }
  if (reduced.empty()) {
    k.output(each_element(k, "tensor", x, std::identity()));
    return;
  }
  k.output(k.reduce(cat(x.buffer()->name, "_red"), Reducer::Sum, kept, reduced,
                    [&](const Index&, const Index&) { return x[source]; }));
}

}  // namespace

std::vector<Op> reduction_ops() {
  return {
      with_gradient(sum_gradient, reduction("sum", "The sum along some axes.",
                                            [](Kernel& k) { lower_with(k, Reducer::Sum); })),
      reduction("prod", "The product along some axes.",
                [](Kernel& k) { lower_with(k, Reducer::Product); }),
      reduction(
          "max", "The largest element along some axes.",
          [](Kernel& k) { lower_with(k, Reducer::Max); }, infer_choice),
      reduction(
          "min", "The smallest element along some axes.",
          [](Kernel& k) { lower_with(k, Reducer::Min); }, infer_choice),
      with_gradient(mean_gradient, reduction("mean", "The average along some axes.", lower_mean)),
      with_gradient(
          variance_gradient,
          reduction("variance", "The mean squared distance from the mean, along some axes.",
                    [](Kernel& k) { k.output(variance(k)); })),
      reduction("std", "The standard deviation along some axes.", lower_deviation),
      best_position("argmax", "Where the largest element is along an axis.",
                    [](Kernel& k) { lower_position_of_best(k, ScalarKind::Greater); }),
      best_position("argmin", "Where the smallest element is along an axis.",
                    [](Kernel& k) { lower_position_of_best(k, ScalarKind::Less); }),
      {.name = "size",
       .summary = "How many elements a tensor has.",
       .inputs = {"expr"},
       .infer = infer_size,
       .expand = expand_size},
      {.name = "collapse_sum_to",
       .summary = "Sums a tensor down to a shape, undoing a broadcast.",
       .inputs = {"data", {"shape", Input::Form::Shape}},
       .infer = infer_collapse_to,
       .lower = lower_collapse},
      {.name = "collapse_sum_like",
       .summary = "Sums a tensor down to the shape of another.",
       .inputs = {"data", "collapse_target"},
       .infer = infer_collapse_like,
       .lower = lower_collapse},
  };
}

}  // namespace relax::ops
