// Losses, and the markers that steer differentiation.
#include "core/ops/attributes.h"
#include "core/ops/gradient_terms.h"
#include "core/ops/inference.h"
#include "core/ops/runtime.h"
#include "core/ops/stages.h"
#include "core/ops/tensor_ops.h"

namespace relax::ops {
namespace {

StructInfo infer_cross_entropy(const CallSite& site) {
  const StructInfo predictions = site.tensor(0);
  const StructInfo labels = site.tensor(1);
  bool differ = has_rank(predictions) && has_rank(labels) && predictions->ndim != labels->ndim;
  const std::optional<Scalars> a = sizes_of(predictions);
  const std::optional<Scalars> b = sizes_of(labels);
  for (size_t axis = 0; !differ && a && b && axis < a->size(); ++axis)
    differ = proves_different(site, (*a)[axis], (*b)[axis]);
  if (differ)
    site.fail("needs predictions and labels of one shape, but got ", predictions, " and ", labels);
  return tensor_sinfo({}, common_dtype(site, predictions, labels),
                      common_vdevice(site, predictions, labels));
}

Tensor total(Kernel& k, Tensor x) { return reduce_along(k, Reducer::Sum, x, all_axes(x.rank())); }

void lower_cross_entropy(Kernel& k) {
  const Tensor predictions = k.input(0);
  const Tensor labels = k.input(1);
  const Tensor loss =
      multiply(k, total(k, multiply(k, predictions, labels)), number(-1, predictions.dtype()));
  k.output(predictions.rank() > 1 ? divide(k, loss, predictions.shape()[0]) : loss);
}

void cross_entropy_gradient(Backward& b) {
  const Point p(b);
  const Term g = b.sizes(0).size() > 1 ? p.g / count_of(b, {b.sizes(0)[0]}) : p.g;
  b.give(0, -g * p.w);
  b.give(1, -g * p.x);
}

// Predictions are (classes,) or (batch, classes, ...), and the targets have their other axes.
size_t class_axis(size_t rank) { return rank == 1 ? 0 : 1; }

Name reduction_of(const CallSite& site) {
  return choice_attr(site, "reduction", {"none", "sum", "mean"});
}

StructInfo infer_nll_loss(const CallSite& site) {
  const StructInfo predictions = site.tensor(0);
  const StructInfo targets = integer_tensor(site, 1);
  const StructInfo weights =
      site.call->args.size() > 2 ? tensor_of_rank(site, 2, 1) : with_rank(predictions, 1);
  if (predictions->ndim == 0)
    site.fail("needs predictions with an axis of classes, but got ", predictions);

  std::optional<Scalars> shape = sizes_of(targets);
  bool fits =
      !has_rank(predictions) || !has_rank(targets) || targets->ndim == predictions->ndim - 1;
  if (const auto sizes = sizes_of(predictions); sizes && fits) {
    const Scalars expected = without_entry(*sizes, class_axis(sizes->size()));
    for (size_t axis = 0; shape && axis < expected.size(); ++axis)
      fits &= !proves_different(site, expected[axis], (*shape)[axis]);
    shape = expected;
    const Scalar classes = (*sizes)[class_axis(sizes->size())];
    if (sizes_of(weights) && proves_different(site, classes, sizes_of(weights)->front())) {
      site.fail("needs a weight for each of the ", classes, " classes, but got ", weights);
    }
  }
  if (!fits)
    site.fail(
        "needs targets in the shape of the predictions without their axis of classes, but got ",
        targets, " for ", predictions);

  const StructInfo loss = tensor_sinfo({}, common_dtype(site, predictions, weights),
                                       common_vdevice(site, predictions, weights));
  if (reduction_of(site) != "none") return loss;
  if (sizes_of(predictions)) return with_shape(loss, *shape);
  return with_rank(loss, has_rank(predictions) ? predictions->ndim - 1 : unknown_rank);
}

void lower_nll_loss(Kernel& k) {
  const Tensor predictions = k.input(0);
  const Tensor targets = k.input(1);
  const size_t axis = class_axis(predictions.rank());
  const bool has_weights = k.call->args.size() > 2;
  if (!has_weights) k.name = "nll_loss_without_weight";
  const Tensor weights = has_weights
                             ? k.input(2)
                             : full(k, {predictions.shape()[axis]}, number(1, predictions.dtype()));

  const auto for_each_target = [&](FunctionRef<Scalar(const Index&)> value) {
    const Tensor each = k.map("nll_loss", axes_over(targets.shape()), [&](const Index& i) {
      const Scalar counts =
          not_equal(targets[i], int_imm(k.attr("ignore_index").to_int(), dtypes::int32));
      return select(counts, value(i), number(0, predictions.dtype()));
    });
    return reduction_of(k) == "none" || each.rank() == 0 ? each : total(k, each);
  };
  const auto weight = [&](const Index& i) { return weights[{targets[i]}]; };
  const Tensor loss = for_each_target([&](const Index& i) {
    return (0 - predictions[with_inserted(i, axis, targets[i])]) * weight(i);
  });
  k.output(reduction_of(k) == "mean" ? divide(k, loss, for_each_target(weight)) : loss);
}

// With weights of 1, the gradient by the predictions marks each target. A class's weight scales
// the predictions at its marks, and in a mean it also counts in the divisor.
Expr nll_loss_by_weights(const Backward& b) {
  const Term predictions = b.arg(0);
  const bool is_mean = reduction_of(b) == "mean";
  const Attrs undivided = is_mean ? b.call->attrs.with("reduction", Name("sum")) : b.call->attrs;
  const Term marks = op("grad.nll_loss_backward", {b.grad, predictions, b.arg(1)}, undivided);
  const size_t rank = b.sizes(0).size();
  std::vector<int64_t> others;
  for (const size_t axis : all_axes(rank)) {
    if (axis != class_axis(rank)) others.push_back(static_cast<int64_t>(axis));
  }
  const auto by_class = [&](Term x) -> Term {
    return rank == 1 ? x.expr : op("sum", {x}, {{"axis", others}});
  };
  if (!is_mean) return by_class(marks * predictions);
  const Term divisor =
      -Term(op("nn.nll_loss", {op("ones_like", {predictions}), b.arg(1), b.arg(2)}, undivided));
  return by_class(marks * (predictions + b.result)) / divisor;
}

void nll_loss_gradient(Backward& b) {
  std::vector<Expr> args = b.call->args.to_vector();
  args.insert(args.begin(), b.grad);
  b.give(0, op("grad.nll_loss_backward", args, b.call->attrs));
  if (b.call->args.size() < 3 || !b.is_wanted[2]) return;
  b.tvm_differs(2, "is zero");
  b.give(2, nll_loss_by_weights(b));
}

StructInfo infer_checkpoint(const CallSite& site) {
  if (!site.arg(0)->as<Var>()) site.fail("marks a variable; bind its operand to one first");
  return same_as_operand(site);
}

// Says something to the Gradient pass, and computes nothing.
Op marker(std::string_view name, std::string_view summary, StructInfo (*infer)(const CallSite&)) {
  return {.name = name,
          .summary = summary,
          .inputs = {"input"},
          .infer = infer,
          .expand = [](const Call* call, Builder&) { return call->args[0]; }};
}

}  // namespace

std::vector<Op> training_ops() {
  return {
      {.name = "nn.cross_entropy_with_logits",
       .summary = "Minus the sum of predictions times labels, averaged over the batch.",
       .inputs = {"predictions", "labels"},
       .infer = infer_cross_entropy,
       .lower = lower_cross_entropy,
       .gradient = cross_entropy_gradient},
      {.name = "nn.nll_loss",
       .summary = "Minus the prediction for each target class, weighted.",
       .inputs = {"predictions", "targets", {"weights", Input::Form::Value, none}},
       .attrs = {string_attr("reduction", "mean"), int_attr("ignore_index", -100)},
       .infer = infer_nll_loss,
       .lower = lower_nll_loss,
       .gradient = nll_loss_gradient},
      with_gradient(no_gradient,
                    marker("grad.no_grad", "Stops gradients from flowing back through a value.",
                           same_as_operand)),
      marker("grad.start_checkpoint", "Begins a stretch that the backward pass computes again.",
             infer_checkpoint),
      marker("grad.end_checkpoint", "Ends a stretch that the backward pass computes again.",
             infer_checkpoint),
  };
}

}  // namespace relax::ops
