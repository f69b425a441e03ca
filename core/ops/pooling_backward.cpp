// The gradients of pooling. Each takes the gradient of the pooling's result, and then its data.
#include <algorithm>

#include "core/ops/inference.h"
#include "core/ops/stages.h"
#include "core/ops/tensor_ops.h"
#include "core/ops/window.h"

namespace relax::ops {
namespace {

StructInfo infer_pool_backward(const CallSite& site) {
  site.tensor(0);
  return site.tensor(1);
}

// The height or the width, as TVM's kernels see it: without dilation.
struct DenseAxis {
  DenseAxis(char letter, size_t position, const Pooled& pooled)
      : letter(letter),
        position(position),
        size(pooled.size),
        window(pooled.window),
        stride(pooled.stride),
        padding(pooled.padding) {
    if (pooled.rounds_up) padding.after = padding.after + (stride - 1);
  }

  Scalar window_count() const {
    return (size - window + padding.before + padding.after) / stride + 1;
  }
  // The windows that hold element `i` run from the first to the last.
  Scalar first_window(Scalar i) const {
    const Scalar padded = i + padding.before;
    return select(padded < window, int_imm(0), (padded - window) / stride + 1);
  }
  Scalar last_window(Scalar i) const { return (i + padding.before) / stride; }

  char letter;
  size_t position;
  Scalar size;
  int64_t window;
  int64_t stride;
  Margin padding;
};

// Sums `share` over the windows that may hold each element. It gets the element's position, and
// the window's.
Tensor sum_of_shares(Kernel& k, Tensor x, const std::vector<DenseAxis>& axes,
                     FunctionRef<Scalar(const Index&, const Index&)> share) {
  const Axes overlapping = map_each(axes, [](const DenseAxis& axis) {
    const int64_t count = (axis.window - 1) / axis.stride + 1;
    return Axis(cat("w", axis.letter), int_imm(count, dtypes::int32));
  });
  return k.reduce("T_pool_grad", Reducer::Sum, axes_over(x.shape()), overlapping,
                  [&](const Index& i, const Index& back) {
                    Index window = i;
                    for (size_t n = 0; n < axes.size(); ++n) {
                      const size_t position = axes[n].position;
                      window[position] = axes[n].last_window(i[position]) - back[n];
                    }
                    return share(i, window);
                  });
}

// For each window, the offset in `padded` of its largest element.
Tensor find_winners(Kernel& k, Tensor padded, const std::vector<DenseAxis>& axes) {
  std::vector<Scalar> shape = padded.shape().to_vector();
  for (const DenseAxis& axis : axes)
    shape[axis.position] = k.analyzer.simplify(axis.window_count());
  const Axes windows = axes_over(shape);
  Axes within;
  Index source = index_of(windows);
  for (const DenseAxis& axis : axes) {
    within.emplace_back(cat("d", axis.letter), int_imm(axis.window, dtypes::int32));
    source[axis.position] = source[axis.position] * axis.stride + within.back().var;
  }
  return position_of_best(k, "maxpool_grad_argmax", ScalarKind::Greater, windows, within,
                          offset_of(source, padded.shape()), padded[source]);
}

// The largest element of a window gets all of its gradient.
Tensor dense_max_shares(Kernel& k, Tensor gradient, Tensor x, const std::vector<DenseAxis>& axes) {
  std::vector<Margin> margins(x.rank());
  for (const DenseAxis& axis : axes) margins[axis.position] = axis.padding;
  const Tensor padded = pad_for_pooling(k, x, margins, lowest_value(x.dtype()));
  const Tensor winners = find_winners(k, padded, axes);

  return sum_of_shares(k, x, axes, [&](Index i, const Index& window) {
    std::vector<Scalar> wins;
    for (const DenseAxis& axis : axes) {
      wins.push_back(window[axis.position] >= axis.first_window(i[axis.position]));
      i[axis.position] = i[axis.position] + axis.padding.before;
    }
    wins.push_back(equal(winners[window], offset_of(i, padded.shape())));
    return if_then_else(all_of(wins), gradient[window], number(0, x.dtype()));
  });
}

// The elements of a window share its gradient evenly.
Tensor dense_avg_shares(Kernel& k, Tensor gradient, Tensor x, const std::vector<DenseAxis>& axes) {
  const bool counts_padding = k.attr("count_include_pad").to_bool();
  return sum_of_shares(k, x, axes, [&](const Index& i, const Index& window) {
    std::vector<Scalar> inside;
    Scalar count = int_imm(1);
    for (const DenseAxis& axis : axes) {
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

// What the kernels above, which are TVM's, get wrong along `axis`, or nothing.
std::string_view fault_along(const Kernel& k, const Pooled& axis, bool takes_max) {
  if (axis.dilation != 1 && axis.window != 1) return "ignores the dilation";
  const Scalar count = axis.count(k.analyzer);
  if (takes_max) {
    const bool looks_before =
        axis.padding.before->int_value / axis.stride < (axis.window - 1) / axis.stride;
    const Scalar last_looked_at = floor_div(axis.size - 1 + axis.padding.before, axis.stride);
    const bool stays_inside = !looks_before && k.analyzer.proves(last_looked_at < count);
    return stays_inside ? "" : "reads out of bounds where windows overlap or leave elements out";
  }
  const Scalar last_start = (count - 1) * axis.stride;
  const bool may_overhang =
      axis.rounds_up &&
      !k.analyzer.proves(last_start <= axis.room(axis.size, int_imm(axis.window)));
  return axis.counts_padding && may_overhang
             ? "divides by a whole window where the last hangs over the padding"
             : "";
}

// For any windows, in NCHW: an element gets a share from each window that one of its taps puts on it.
Tensor shares_by_tap(Kernel& k, Tensor gradient, Tensor x, const std::vector<Pooled>& axes,
                     bool takes_max) {
  const Scalars window_shape{int_imm(axes[0].window), int_imm(axes[1].window)};
  const auto taps = [&] { return Axes{{"dh", window_shape[0]}, {"dw", window_shape[1]}}; };
  const Scalar zero = number(0, x.dtype());

  const Axes windows = axes_over(gradient.shape());
  const Axes within = taps();
  Index source = index_of(windows);
  std::vector<Scalar> is_data;
  for (size_t n = 0; n < 2; ++n) {
    Scalar& at = source[n + 2];
    at = at * axes[n].stride + within[n].var * axes[n].dilation - axes[n].padding.before;
    is_data.insert(is_data.end(), {at >= 0, at < axes[n].size});
  }
  const Scalar element = if_then_else(all_of(is_data), x[source], lowest_value(x.dtype()));
  const Tensor best_taps =
      position_of_best(k, "maxpool_grad_argmax", ScalarKind::Greater, windows, within,
                       offset_of(index_of(within), window_shape), element);

  return k.reduce(
      "T_pool_grad", Reducer::Sum, axes_over(x.shape()), taps(),
      [&](Index window, const Index& tap) {
        std::vector<Scalar> exists;
        Scalar count = int_imm(1);
        for (size_t n = 0; n < 2; ++n) {
          const Scalar start = window[n + 2] + axes[n].padding.before - tap[n] * axes[n].dilation;
          window[n + 2] = floor_div(start, axes[n].stride);
          exists.insert(exists.end(), {start >= 0, equal(floor_mod(start, axes[n].stride), 0),
                                       window[n + 2] < gradient.shape()[n + 2]});
          count = count * axes[n].divisor(window[n + 2]);
        }
        const Scalar share = takes_max
                                 ? select(equal(best_taps[window], offset_of(tap, window_shape)),
                                          gradient[window], zero)
                                 : gradient[window] / maximum(count, 1);
        return if_then_else(all_of(exists), share, zero);
      });
}

template <bool TakesMax>
void lower_pool_backward(Kernel& k) {
  const Layout layout(k, "layout", "NCHW");
  const Layout out_layout(k, "out_layout", "NCHW");
  const Tensor gradient = k.input(0);
  const Tensor x = k.input(1);
  const Scalars given = k.sizes(*out_layout.standard_sizes(k, 0));
  const std::vector<Pooled> axes =
      pooled_axes(k, k.sizes(*layout.standard_sizes(k, 1)).slice(2, 4));

  std::string_view fault = layout.letters() == out_layout.letters() ? "" : "ignores out_layout";
  for (size_t n = 0; n < 2; ++n) {
    if (proves_different(k, given[n + 2], axes[n].count(k.analyzer))) {
      k.fail("needs a gradient for each of ", axes[0].count(k.analyzer), " by ",
             axes[1].count(k.analyzer), " windows, but got ", k.tensor(0));
    }
    if (fault.empty()) fault = fault_along(k, axes[n], TakesMax);
  }
  const bool has_spatial_blocks = layout.letters().find_first_of("hw") != std::string::npos;
  if (fault.empty() && !has_spatial_blocks) {
    const std::vector<DenseAxis> dense{{'h', layout.position_of('H'), axes[0]},
                                       {'w', layout.position_of('W'), axes[1]}};
    return k.output((TakesMax ? dense_max_shares : dense_avg_shares)(k, gradient, x, dense));
  }
  if (!fault.empty()) k.tvm_differs(fault);
  const Tensor standard_gradient = out_layout.to_standard(k, gradient);
  k.output(layout.from_standard(
      k, shares_by_tap(k, standard_gradient, layout.to_standard(k, x), axes, TakesMax)));
}

Op pool_backward(std::string_view name, std::string_view summary, void (*lower)(Kernel&)) {
  return with_pooling_attrs(
      "NCHW", /*counts_padding=*/false,
      {.name = name,
       .summary = summary,
       .inputs = {"output_grad", "data"},
       .canonicalize = [](Attrs attrs) { return canonicalize_window(attrs, 2, "layout"); },
       .infer = infer_pool_backward,
       .lower = lower});
}

}  // namespace

std::vector<Op> pooling_backward_ops() {
  return {
      pool_backward("grad.max_pool2d_backward", "The gradient of nn.max_pool2d by its data.",
                    lower_pool_backward<true>),
      pool_backward("grad.avg_pool2d_backward", "The gradient of nn.avg_pool2d by its data.",
                    lower_pool_backward<false>),
  };
}

}  // namespace relax::ops
