// The largest or the average value in each window, in one, two and three dimensions.
#include <algorithm>
#include <cctype>

#include "core/ops/attributes.h"
#include "core/ops/gradient_terms.h"
#include "core/ops/inference.h"
#include "core/ops/layout_rules.h"
#include "core/ops/stages.h"
#include "core/ops/tensor_ops.h"
#include "core/ops/window.h"

namespace relax::ops {
namespace {

// `spatial_size` gets a spatial axis's number and its size in the operand, and gives its size in
// the result.
StructInfo infer_with(const CallSite& site, FunctionRef<Scalar(size_t, Scalar)> spatial_size) {
  const StructInfo x = site.tensor(0);
  auto sizes = Layout(site, "layout", standard_layout(site)).standard_sizes(site, 0);
  const Layout out_layout(site, "out_layout", standard_layout(site));
  if (!sizes) return with_rank(x, out_layout.rank());
  for (size_t axis = 2; axis < sizes->size(); ++axis)
    (*sizes)[axis] = spatial_size(axis - 2, (*sizes)[axis]);
  return with_shape(x, out_layout.shape_of(site, *sizes));
}

// In ceil mode a last window may hang over the edge, unless it would begin outside the data.
Scalar count_windows(const CallSite& site, const Sliding& sliding, Scalar size, int64_t window) {
  const Scalar room = sliding.room(size, int_imm(window));
  if (!site.attr("ceil_mode").to_bool())
    return site.analyzer.simplify(floor_div(room, sliding.stride) + 1);
  const Scalar count = floor_div(room + (sliding.stride - 1), sliding.stride) + 1;
  const Scalar begins_outside = (count - 1) * sliding.stride >= size + sliding.padding.before;
  return site.analyzer.simplify(if_then_else(begins_outside, count - 1, count));
}

StructInfo infer_pool(const CallSite& site) {
  const std::vector<Sliding> sliding = sliding_of(site);
  const std::vector<int64_t> window = site.attr("pool_size").to_ints();
  return infer_with(site, [&](size_t axis, Scalar size) {
    return count_windows(site, sliding[axis], size, window[axis]);
  });
}

// Where the spatial axes are in the operand.
std::vector<size_t> spatial_axes(const Kernel& k) {
  const Layout layout(k, "layout", standard_layout(k));
  return map_each(spatial_letters(k), [&](char letter) {
    if (contains(layout.letters(), std::tolower(letter)))
      k.fail("cannot pool along ", letter, ", which its layout splits into blocks");
    return layout.position_of(letter);
  });
}

// The windows of one call over its operand.
class Windows {
 public:
  explicit Windows(Kernel& k)
      : k_(k),
        x_(k.input(0)),
        axes_(spatial_axes(k)),
        sliding_(sliding_of(k)),
        sizes_(k.attr("pool_size").to_ints()) {}

  DType dtype() const { return x_.dtype(); }

  Tensor reduce(Name stage, Reducer reducer, Scalar fill) const {
    std::vector<Scalar> shape = x_.shape().to_vector();
    Axes taps;
    for (size_t n = 0; n < axes_.size(); ++n) {
      shape[axes_[n]] = count_windows(k_, sliding_[n], shape[axes_[n]], sizes_[n]);
      taps.emplace_back(cat("rv", n), int_imm(sizes_[n]));
    }
    const Tensor source = padded(fill);
    return k_.reduce(stage, reducer, axes_over(shape), taps, [&](Index i, const Index& tap) {
      for (size_t n = 0; n < axes_.size(); ++n)
        i[axes_[n]] = i[axes_[n]] * sliding_[n].stride + tap[n] * sliding_[n].dilation;
      return source[i];
    });
  }

  // How many elements the window of result `i` averages.
  Scalar divisor(const Index& i) const {
    const bool counts_padding = k_.attr("count_include_pad").to_bool();
    Scalar count = int_imm(1);
    for (size_t n = 0; n < axes_.size(); ++n) {
      const auto [stride, dilation, padding] = sliding_[n];
      const Scalar size = x_.shape()[axes_[n]];
      Scalar first = i[axes_[n]] * stride - padding.before;
      const Scalar last = minimum(first + (sizes_[n] - 1) * dilation,
                                  (counts_padding ? size + padding.after : size) - 1);
      if (!counts_padding) first = first + dilation * maximum((dilation - 1 - first) / dilation, 0);
      count = count * ((last - first) / dilation + 1);
    }
    return counts_padding ? count : maximum(count, 1);
  }

 private:
  Tensor padded(Scalar fill) const {
    std::vector<Margin> margins(x_.rank());
    for (size_t n = 0; n < axes_.size(); ++n) {
      const auto [before, after] = sliding_[n].padding;
      margins[axes_[n]] = {
          before, k_.attr("ceil_mode").to_bool() ? after + (sliding_[n].stride - 1) : after};
    }
    return pad_for_pooling(k_, x_, margins, fill);
  }

  Kernel& k_;
  Tensor x_;
  std::vector<size_t> axes_;
  std::vector<Sliding> sliding_;
  std::vector<int64_t> sizes_;
};

void output_scheduled(Kernel& k, Tensor result) {
  k.output(k.annotate(result, "schedule_rule", Name(cat("meta_schedule.", result.buffer()->name))));
}

void lower_max_pool(Kernel& k) {
  if (declines_other_layout(k, "layout")) return;
  const Windows windows(k);
  output_scheduled(k, windows.reduce("pool_max", Reducer::Max, lowest_value(windows.dtype())));
}

void lower_avg_pool(Kernel& k) {
  if (declines_other_layout(k, "layout")) return;
  const Windows windows(k);
  const Tensor sum = windows.reduce("pool_sum", Reducer::Sum, number(0, windows.dtype()));
  output_scheduled(k, k.map("pool_avg", axes_over(sum.shape()),
                            [&](const Index& i) { return sum[i] / windows.divisor(i); }));
}

void give_pooled(Backward& b, std::string_view backward_op) {
  b.give(0, op(backward_op, {b.grad, b.arg(0)}, b.call->attrs));
  if (b.attr("dilation").to_ints() != std::vector<int64_t>{1, 1})
    b.admit(0, "ignores the dilation");
}

void max_pool2d_gradient(Backward& b) { give_pooled(b, "grad.max_pool2d_backward"); }
void avg_pool2d_gradient(Backward& b) { give_pooled(b, "grad.avg_pool2d_backward"); }

StructInfo infer_adaptive(const CallSite& site) {
  const Attr& wanted = site.attr("output_size");
  const StructInfo result = infer_with(site, [&](size_t axis, Scalar size) {
    return wanted.is_none() ? size : int_imm(wanted.to_ints()[axis]);
  });
  const bool changes_nothing =
      wanted.is_none() && site.attr("layout").to_string() == site.attr("out_layout").to_string();
  return changes_nothing && site.tensor(0)->shape_var ? site.tensor(0) : result;
}

// Window `i` of `count` over `size` elements. Windows overlap where they do not divide evenly.
Range adaptive_window(Scalar i, Scalar count, Scalar size) {
  const Scalar begin = floor_div(i * size, count);
  const Scalar end = floor_div((i + 1) * size, count);
  return {begin, select(equal(floor_mod((i + 1) * size, count), 0), end, end + 1) - begin};
}

void lower_adaptive(Kernel& k) {
  if (declines_other_layout(k, "layout")) return;
  const Tensor x = k.input(0);
  const std::vector<size_t> spatial = spatial_axes(k);
  std::vector<Scalar> shape = k.result_shape().to_vector();
  // TVM counts these windows in int32, which shows in the casts of its kernel.
  for (const size_t axis : spatial) {
    if (as_int(shape[axis])) shape[axis] = cast(shape[axis], dtypes::int32);
  }
  const auto window = [&](const Index& i, size_t axis) {
    return adaptive_window(i[axis], shape[axis], x.shape()[axis]);
  };

  const Axes axes = axes_over(shape);
  Axes taps;
  Index source = index_of(axes);
  for (const size_t axis : spatial) {
    const auto [begin, length] = window(index_of(axes), axis);
    source[axis] = begin + taps.emplace_back(cat("rv", taps.size()), length).var;
  }
  const Tensor sum = k.reduce("adaptive_pool_sum", Reducer::Sum, axes, taps,
                              [&](const Index&, const Index&) { return x[source]; });
  output_scheduled(k, k.map("adaptive_pool_avg", axes, [&](const Index& i) {
    Scalar count = number(1, x.dtype());
    for (const size_t axis : spatial) count = count * cast(window(i, axis).extent, dtypes::int32);
    return sum[i] / count;
  }));
}

void pooling_layout(LayoutSite& site) {
  const Name layout = site.attr("layout").to_string();
  const bool keeps_blocks =
      layout == site.attr("out_layout").to_string() &&
      std::ranges::all_of(site.held(0).axes, [&](StoredAxis axis) {
        return !axis.block || layout[axis.written] == 'N' || layout[axis.written] == 'C';
      });
  site.use(keeps_blocks ? site.held(0) : layouts::unpacked(site.held(0)));
  layouts::rename(site, "layout", *site.result);
  layouts::rename(site, "out_layout", *site.result);
}

struct Space {
  std::string_view layout;
  Attrs (*canonicalize)(Attrs);
};

Op pool(std::string_view name, std::string_view summary, Space space, void (*lower)(Kernel&),
        bool counts_padding = false) {
  return with_pooling_attrs(space.layout, counts_padding,
                            {.name = name,
                             .summary = summary,
                             .inputs = {"data"},
                             .canonicalize = space.canonicalize,
                             .infer = infer_pool,
                             .lower = lower,
                             .layout = pooling_layout,
                             .precision = Precision::Follow});
}

Op adaptive_pool(std::string_view name, std::string_view summary, Space space) {
  return {.name = name,
          .summary = summary,
          .inputs = {"data"},
          .attrs = {ints_attr("output_size", none), string_attr("layout", Name(space.layout)),
                    string_attr("out_layout", none)},
          .canonicalize = space.canonicalize,
          .infer = infer_adaptive,
          .lower = lower_adaptive,
          .layout = pooling_layout,
          .precision = Precision::Follow};
}

}  // namespace

std::vector<Op> pooling_ops() {
  const Space sequence{"NCW", [](Attrs attrs) { return canonicalize_window(attrs, 1, "layout"); }};
  const Space image{"NCHW", [](Attrs attrs) { return canonicalize_window(attrs, 2, "layout"); }};
  const Space volume{"NCDHW", [](Attrs attrs) { return canonicalize_window(attrs, 3, "layout"); }};
  return {
      pool("nn.max_pool1d", "The largest value in each window of a sequence.", sequence,
           lower_max_pool),
      with_gradient(max_pool2d_gradient,
                    pool("nn.max_pool2d", "The largest value in each window of an image.", image,
                         lower_max_pool)),
      pool("nn.max_pool3d", "The largest value in each window of a volume.", volume,
           lower_max_pool),
      pool("nn.avg_pool1d", "The average of each window of a sequence.", sequence, lower_avg_pool,
           true),
      with_gradient(
          avg_pool2d_gradient,
          pool("nn.avg_pool2d", "The average of each window of an image.", image, lower_avg_pool)),
      pool("nn.avg_pool3d", "The average of each window of a volume.", volume, lower_avg_pool,
           true),
      adaptive_pool("nn.adaptive_avg_pool1d", "Averages a sequence down to a given length.",
                    sequence),
      adaptive_pool("nn.adaptive_avg_pool2d", "Averages an image down to a given size.", image),
      adaptive_pool("nn.adaptive_avg_pool3d", "Averages a volume down to a given size.", volume),
  };
}

}  // namespace relax::ops
