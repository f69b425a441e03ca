// Gradients that cannot be written with other operators. Each takes the gradient of an operator's
// result, followed by that operator's operands.
#include "core/ops/attributes.h"
#include "core/ops/indices.h"
#include "core/ops/inference.h"
#include "core/ops/loop_kernel.h"
#include "core/ops/stages.h"
#include "core/ops/tensor_ops.h"

namespace relax::ops {
namespace {

// A gradient has the type of what it is taken by.
StructInfo infer_backward(const CallSite& site) {
  // The index of R.take may be a number.
  const size_t tensors = site.call->attrs.has("mode") ? 2 : site.call->args.size();
  for (size_t index = 0; index < tensors; ++index) site.tensor(index);
  return site.tensor(1);
}

Tensor class_weights(Kernel& k, Scalar classes, DType dtype) {
  const bool is_given = k.call->args.size() > 3;
  if (is_given) {
    tensor_of_rank(k, 3, 1);
  } else {
    k.name = "te_nll_loss_backward_no_weight";
  }
  const Tensor weights = is_given ? k.input(3) : full(k, {classes}, number(1, dtype));
  const int64_t ignored = k.attr("ignore_index").to_int();
  if (ignored < 0) return weights;
  return k.map("weights_new", {{"i", weights.shape()[0]}}, [&](const Index& i) {
    return select(equal(i[0], ignored), number(0, weights.dtype()), weights[i]);
  });
}

void lower_nll_loss_backward(Kernel& k) {
  Tensor gradient = k.input(0);
  const Tensor predictions = k.input(1);
  const Tensor targets = k.input(2);
  if (predictions.rank() == 0) k.fail("needs predictions with an axis of classes");
  const Name reduction = choice_attr(k, "reduction", {"none", "sum", "mean"});
  const int target_rank = static_cast<int>(predictions.rank()) - 1;
  tensor_of_rank(k, 0, reduction == "none" ? target_rank : 0);
  tensor_of_rank(k, 2, target_rank);
  integer_tensor(k, 2);

  const size_t axis = target_rank == 0 ? 0 : 1;
  const Tensor by_class = class_weights(k, predictions.shape()[axis], predictions.dtype());
  const int64_t ignored = k.attr("ignore_index").to_int();
  const Scalar classes = predictions.shape()[axis];
  const bool may_be_no_class = !are_within(prim_value(int_imm(ignored)), classes) &&
                               !are_within(k.arg(2), classes) &&
                               (ignored >= 0 || !targets.dtype().is_uint());
  if (may_be_no_class)
    k.tvm_differs("reads out of bounds where a target is ignore_index, and that is no class");
  const Tensor weights = k.map("all_weights", axes_over(targets.shape(), "i"), [&](const Index& i) {
    const Scalar weight = by_class[{targets[i]}];
    return may_be_no_class
               ? if_then_else(equal(targets[i], int_imm(ignored)), number(0, weight->dtype), weight)
               : weight;
  });
  if (reduction != "none") gradient = broadcast_to(k, gradient, targets.shape());
  if (reduction == "mean") {
    const std::vector<size_t> axes = all_axes(weights.rank());
    gradient =
        divide(k, gradient, axes.empty() ? weights : reduce_along(k, Reducer::Sum, weights, axes));
  }
  const Axes axes =
      target_rank == 0 ? Axes{{"i", predictions.shape()[0]}} : axes_over(predictions.shape(), "i");
  k.output(k.map("pred_grad", axes, [&](const Index& i) {
    const Index sample = without_entry(i, axis);
    return select(equal(i[axis], targets[sample]), weights[sample] * -1 * gradient[sample],
                  number(0, predictions.dtype()));
  }));
}

// An element that was taken several times gets the sum of their gradients.
void lower_take_backward(LoopKernel& k) {
  if (k.arg(2)->sinfo->kind != StructKind::Prim) integer_tensor(k, 2);
  const Name mode = choice_attr(k, "mode", {"", "fast", "clip", "wrap", "nan"});
  const Tensor gradient = k.at_any_offset(k.input(0));
  const Tensor x = k.at_any_offset(k.input(1));
  const Tensor indices = k.at_any_offset(k.input(2));
  const Scalar taken = product_of(indices.shape());
  // Adds the gradient at `source` where index number `i` points, among `length` elements.
  const auto add_to = [&](Tensor out, Scalar i, Scalar length, Scalar source,
                          FunctionRef<Scalar(Scalar)> offset_at) {
    Scalar index = cast(read_flat(indices, i), dtypes::int64);
    if (mode == "clip") index = minimum(maximum(index, 0), length - 1);
    if (mode == "wrap") index = floor_mod(index, length);
    const Scalar target = offset_at(index);
    const Stmt add = write_flat(out, target, read_flat(out, target) + read_flat(gradient, source));
    return mode == "nan" ? when(logical_and(index >= 0, index < length), {add}) : add;
  };

  const auto add_all = [&](Tensor out) {
    if (k.attr("axis").is_none()) {
      return loop(LoopKind::Serial, taken, [&](Scalar i) {
        return add_to(out, i, product_of(x.shape()), i, std::identity());
      });
    }
    const Lines lines(x.shape(), axis_attr(k, x.rank()));
    return loop(LoopKind::Serial, lines.count, [&](Scalar line) {
      const auto offset = [&](Scalar position, Scalar length) {
        return floor_div(line, lines.stride) * lines.stride * length + position * lines.stride +
               floor_mod(line, lines.stride);
      };
      return loop(LoopKind::Serial, taken, [&](Scalar i) {
        return add_to(out, i, lines.length, offset(i, taken),
                      [&](Scalar index) { return offset(index, lines.length); });
      });
    });
  };
  output_in_steps(k, "take_backward", x, {}, [&](Tensor out) {
    const Stmt clear = loop(LoopKind::Serial, product_of(x.shape()),
                            [&](Scalar i) { return write_flat(out, i, number(0, x.dtype())); });
    return std::vector{clear, add_all(out)};
  });
}

}  // namespace

std::vector<Op> gradient_ops() {
  return {
      {.name = "grad.nll_loss_backward",
       .summary = "The gradient of nn.nll_loss by its predictions.",
       .inputs = {"output_grad", "predictions", "targets", {"weights", Input::Form::Value, none}},
       .attrs = {string_attr("reduction", "mean"), int_attr("ignore_index", -100)},
       .infer = infer_backward,
       .lower = lower_nll_loss_backward},
      {.name = "grad.take_backward",
       .summary = "The gradient of take by its data.",
       .inputs = {"output_grad", "x", "indices"},
       .attrs = {int_attr("axis", none), string_attr("mode", "")},
       .infer = infer_backward,
       .expand = with_loops<lower_take_backward>},
  };
}

}  // namespace relax::ops
