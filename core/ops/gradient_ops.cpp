// Gradients that cannot be written with other operators. Each takes the gradient of an operator's
// result, followed by that operator's operands.
#include <cctype>

#include "core/ops/attributes.h"
#include "core/ops/inference.h"
#include "core/ops/loop_kernel.h"
#include "core/ops/stages.h"
#include "core/ops/tensor_ops.h"
#include "core/ops/window.h"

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
  const Tensor weights = k.map("all_weights", axes_over(targets.shape(), "i"),
                               [&](const Index& i) { return by_class[{targets[i]}]; });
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
  integer_tensor(k, 2);
  const Tensor gradient = k.at_any_offset(k.input(0));
  const Tensor x = k.at_any_offset(k.input(1));
  const Tensor indices = k.at_any_offset(k.input(2));
  const Scalar taken = product_of(indices.shape());
  const auto add_to = [&](Tensor out, Scalar target, Scalar source) {
    return write_flat(out, target, read_flat(out, target) + read_flat(gradient, source));
  };
  const auto index = [&](Scalar i) { return cast(read_flat(indices, i), dtypes::int64); };

  const auto add_all = [&](Tensor out) {
    if (k.attr("axis").is_none())
      return loop(LoopKind::Serial, taken, [&](Scalar i) { return add_to(out, index(i), i); });
    const Lines lines(x.shape(), axis_attr(k, x.rank()));
    return loop(LoopKind::Serial, lines.count, [&](Scalar line) {
      const auto offset = [&](Scalar position, Scalar length) {
        return floor_div(line, lines.stride) * lines.stride * length + position * lines.stride +
               floor_mod(line, lines.stride);
      };
      return loop(LoopKind::Serial, taken, [&](Scalar i) {
        return add_to(out, offset(index(i), lines.length), offset(i, taken));
      });
    });
  };
  output_in_steps(k, "take_backward", x, {}, [&](Tensor out) {
    const Stmt clear = loop(LoopKind::Serial, product_of(x.shape()),
                            [&](Scalar i) { return write_flat(out, i, number(0, x.dtype())); });
    return std::vector{clear, add_all(out)};
  });
}

// The height or the width of a pooling.
struct PooledAxis {
  char letter;
  size_t position;
  Scalar size;
  int64_t window;
  int64_t stride;
  Margin padding;

  Scalar window_count() const {
    return (size - window + padding.before + padding.after) / stride + 1;
  }
  // The windows that hold element `i` run from the first to the last.
  Scalar first_window(Scalar i) const {
    const Scalar padded = i + padding.before;
    return select(padded < window, int_imm(0), (padded - window) / stride + 1);
  }
  Scalar last_window(Scalar i) const { return (i + padding.before) / stride; }
};

std::vector<PooledAxis> pooled_axes(Kernel& k, Tensor x) {
  const Layout layout(k, "layout", "NCHW");
  tensor_of_rank(k, 0, layout.rank());
  tensor_of_rank(k, 1, layout.rank());
  const std::vector<Sliding> sliding = sliding_of(k);
  std::vector<PooledAxis> axes;
  for (const char letter : {'h', 'w'}) {
    if (contains(layout.letters(), letter))
      k.fail("cannot pool along an axis that its layout splits into blocks");
    const size_t position = layout.position_of(static_cast<char>(std::toupper(letter)));
    const int64_t window = k.attr("pool_size").to_ints()[axes.size()];
    auto [stride, dilation, padding] = sliding[axes.size()];
    if (window < 1) k.fail("needs a pool_size of at least 1, but got ", window);
    if (k.attr("ceil_mode").to_bool()) padding.after = padding.after + (stride - 1);
    axes.push_back({letter, position, x.shape()[position], window, stride, padding});
  }
  return axes;
}

// Sums `share` over the windows that may hold each element. It gets the element's position, and
// the window's.
void output_shares(Kernel& k, Tensor x, const std::vector<PooledAxis>& axes,
                   FunctionRef<Scalar(const Index&, const Index&)> share) {
  const Axes overlapping = map_each(axes, [](const PooledAxis& axis) {
    const int64_t count = (axis.window - 1) / axis.stride + 1;
    return Axis(cat("w", axis.letter), int_imm(count, dtypes::int32));
  });
  k.output(k.reduce("T_pool_grad", Reducer::Sum, axes_over(x.shape()), overlapping,
                    [&](const Index& i, const Index& back) {
                      Index window = i;
                      for (size_t n = 0; n < axes.size(); ++n) {
                        const size_t position = axes[n].position;
                        window[position] = axes[n].last_window(i[position]) - back[n];
                      }
                      return share(i, window);
                    }));
}

// For each window, the offset in `padded` of its largest element.
Tensor find_winners(Kernel& k, Tensor padded, const std::vector<PooledAxis>& axes) {
  std::vector<Scalar> shape = padded.shape().to_vector();
  for (const PooledAxis& axis : axes)
    shape[axis.position] = k.analyzer.simplify(axis.window_count());
  const Axes windows = axes_over(shape);
  Axes within;
  Index source = index_of(windows);
  for (const PooledAxis& axis : axes) {
    within.emplace_back(cat("d", axis.letter), int_imm(axis.window, dtypes::int32));
    source[axis.position] = source[axis.position] * axis.stride + within.back().var;
  }
  return position_of_best(k, "maxpool_grad_argmax", ScalarKind::Greater, windows, within,
                          offset_of(source, padded.shape()), padded[source]);
}

// The largest element of a window gets all of its gradient.
void lower_max_pool_backward(Kernel& k) {
  const Tensor gradient = k.input(0);
  const Tensor x = k.input(1);
  const std::vector<PooledAxis> axes = pooled_axes(k, x);
  std::vector<Margin> margins(x.rank());
  for (const PooledAxis& axis : axes) margins[axis.position] = axis.padding;
  const Tensor padded = pad_for_pooling(k, x, margins, lowest_value(x.dtype()));
  const Tensor winners = find_winners(k, padded, axes);

  output_shares(k, x, axes, [&](Index i, const Index& window) {
    std::vector<Scalar> wins;
    for (const PooledAxis& axis : axes) {
      wins.push_back(window[axis.position] >= axis.first_window(i[axis.position]));
      i[axis.position] = i[axis.position] + axis.padding.before;
    }
    wins.push_back(equal(winners[window], offset_of(i, padded.shape())));
    return if_then_else(all_of(wins), gradient[window], number(0, x.dtype()));
  });
}

// The elements of a window share its gradient evenly.
void lower_avg_pool_backward(Kernel& k) {
  const Tensor gradient = k.input(0);
  const Tensor x = k.input(1);
  const std::vector<PooledAxis> axes = pooled_axes(k, x);
  const bool counts_padding = k.attr("count_include_pad").to_bool();
  output_shares(k, x, axes, [&](const Index& i, const Index& window) {
    std::vector<Scalar> inside;
    Scalar count = int_imm(1);
    for (const PooledAxis& axis : axes) {
      const Scalar at = window[axis.position];
      inside.push_back(at >= axis.first_window(i[axis.position]));
      inside.push_back(at < axis.window_count());
      const Scalar start = at * axis.stride - axis.padding.before;
      count =
          count * (counts_padding ? int_imm(axis.window)
                                  : minimum(start + axis.window, axis.size) - maximum(start, 0));
    }
    return if_then_else(all_of(inside), gradient[window] / maximum(count, 1), number(0, x.dtype()));
  });
}

Op pool_backward(std::string_view name, std::string_view summary, void (*lower)(Kernel&)) {
  return with_pooling_attrs(
      "NCHW", /*counts_padding=*/false,
      {.name = name,
       .summary = summary,
       .inputs = {"output_grad", "data"},
       .canonicalize = [](Attrs attrs) { return canonicalize_window(attrs, 2, "layout"); },
       .infer = infer_backward,
       .lower = lower});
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
      pool_backward("grad.max_pool2d_backward", "The gradient of nn.max_pool2d by its data.",
                    lower_max_pool_backward),
      pool_backward("grad.avg_pool2d_backward", "The gradient of nn.avg_pool2d by its data.",
                    lower_avg_pool_backward),
  };
}

}  // namespace relax::ops
