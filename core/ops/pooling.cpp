// The largest or the average value in each window, in one, two and three dimensions.
#include <algorithm>
#include <cctype>
#include <numeric>

#include "core/builder/loop_nest.h"
#include "core/ops/attributes.h"
#include "core/ops/gradient_terms.h"
#include "core/ops/inference.h"
#include "core/ops/layout_rules.h"
#include "core/ops/stages.h"
#include "core/ops/tensor_ops.h"
#include "core/ops/window.h"

namespace relax::ops {
namespace {

// `spatial_sizes` gets those of the operand, and gives those of the result.
StructInfo infer_with(const CallSite& site, FunctionRef<Scalars(Scalars)> spatial_sizes) {
  const StructInfo x = site.tensor(0);
  auto sizes = Layout(site, "layout", standard_layout(site)).standard_sizes(site, 0);
  const Layout out_layout(site, "out_layout", standard_layout(site));
  if (!sizes) return with_rank(x, out_layout.rank());
  std::ranges::copy(spatial_sizes(Scalars(*sizes).slice(2, sizes->size())), sizes->begin() + 2);
  return with_shape(x, out_layout.shape_of(site, *sizes));
}

StructInfo infer_pool(const CallSite& site) {
  sliding_of(site);
  return infer_with(site, [&](Scalars sizes) -> Scalars {
    return map_each(pooled_axes(site, sizes),
                    [&](const Pooled& axis) { return axis.count(site.analyzer); });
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

// Pools `x`, whose spatial axes are at `spatial`.
using Pooling = Tensor (*)(Kernel&, Tensor x, const std::vector<size_t>& spatial);

template <Pooling Pool>
void lower_pool(Kernel& k) {
  if (declines_other_layout(k, "layout")) return;
  const Tensor result = Pool(k, k.input(0), spatial_axes(k));
  k.output(k.annotate(result, "schedule_rule", Name(cat("meta_schedule.", result.buffer()->name))));
}

template <Pooling Pool>
void run_pool(Kernel& k) {
  const Tensor x = Layout(k, "layout", standard_layout(k)).to_standard(k, k.input(0));
  std::vector<size_t> spatial = all_axes(x.rank());
  spatial.erase(spatial.begin(), spatial.begin() + 2);
  k.output(Layout(k, "out_layout", standard_layout(k)).from_standard(k, Pool(k, x, spatial)));
}

Tensor reduce_windows(Kernel& k, Name stage, Reducer reducer, Tensor x,
                      const std::vector<size_t>& spatial, Scalar fill) {
  const std::vector<Pooled> pooled = pooled_axes(k, entries_at(x.shape(), spatial));
  std::vector<Scalar> shape = x.shape().to_vector();
  std::vector<Margin> margins(x.rank());
  Axes taps;
  for (const Pooled& axis : pooled) {
    const size_t position = spatial[taps.size()];
    shape[position] = axis.count(k.analyzer);
    margins[position] = {axis.padding.before,
                         axis.padding.after + (axis.rounds_up ? axis.stride - 1 : 0)};
    taps.emplace_back(cat("rv", taps.size()), int_imm(axis.window));
  }
  const Tensor padded = pad_for_pooling(k, x, margins, fill);
  return k.reduce(stage, reducer, axes_over(shape), taps, [&](Index i, const Index& tap) {
    for (size_t n = 0; n < spatial.size(); ++n)
      i[spatial[n]] = i[spatial[n]] * pooled[n].stride + tap[n] * pooled[n].dilation;
    return padded[i];
  });
}

Tensor max_pool(Kernel& k, Tensor x, const std::vector<size_t>& spatial) {
  return reduce_windows(k, "pool_max", Reducer::Max, x, spatial, lowest_value(x.dtype()));
}

Tensor avg_pool(Kernel& k, Tensor x, const std::vector<size_t>& spatial) {
  x = wide_enough_to_average(k, x);
  const Tensor sum = reduce_windows(k, "pool_sum", Reducer::Sum, x, spatial, number(0, x.dtype()));
  const std::vector<Pooled> pooled = pooled_axes(k, entries_at(x.shape(), spatial));
  return k.map("pool_avg", axes_over(sum.shape()), [&](const Index& i) {
    Scalar count = int_imm(1);
    for (size_t n = 0; n < spatial.size(); ++n) count = count * pooled[n].divisor(i[spatial[n]]);
    return sum[i] / (pooled[0].counts_padding ? count : maximum(count, 1));
  });
}

void give_pooled(Backward& b, std::string_view backward_op) {
  b.give(0, op(backward_op, {b.grad, b.arg(0)}, b.call->attrs));
}

void max_pool2d_gradient(Backward& b) { give_pooled(b, "grad.max_pool2d_backward"); }
void avg_pool2d_gradient(Backward& b) { give_pooled(b, "grad.avg_pool2d_backward"); }

Scalars adaptive_sizes(const CallSite& site, Scalars sizes) {
  const Attr& wanted = site.attr("output_size");
  if (wanted.is_none()) return sizes;
  return map_each(wanted.to_ints(), [](int64_t size) { return int_imm(size); });
}

StructInfo infer_adaptive(const CallSite& site) {
  const StructInfo result =
      infer_with(site, [&](Scalars sizes) { return adaptive_sizes(site, sizes); });
  const bool changes_nothing =
      site.attr("output_size").is_none() &&
      site.attr("layout").to_string() == site.attr("out_layout").to_string();
  return changes_nothing && site.tensor(0)->shape_var ? site.tensor(0) : result;
}

// Window `i` of `count` over `size` elements. Windows overlap where they do not divide evenly.
Range adaptive_window(Scalar i, Scalar count, Scalar size) {
  const Scalar begin = floor_div(i * size, count);
  const Scalar end = floor_div((i + 1) * size, count);
  return {begin, select(equal(floor_mod((i + 1) * size, count), 0), end, end + 1) - begin};
}

// TVM's simplifier then misses that some of the windows end exactly at an element's edge.
bool has_long_windows_in_tvm(Scalar size, Scalar count) {
  const auto sizes = as_ints({size, count});
  if (!sizes) return false;
  const int64_t from = sizes->front();
  const int64_t to = sizes->back();
  return from > to && to > 0 && from % to != 0 && std::gcd(from, to) > 1;
}

Tensor adaptive_avg_pool(Kernel& k, Tensor x, const std::vector<size_t>& spatial) {
  x = wide_enough_to_average(k, x);
  const Scalars counts = adaptive_sizes(k, entries_at(x.shape(), spatial));
  std::vector<Scalar> shape = x.shape().to_vector();
  for (size_t n = 0; n < spatial.size(); ++n) {
    if (has_long_windows_in_tvm(shape[spatial[n]], counts[n]))
      k.tvm_differs("sums too many elements in some windows, as from 6 to 4");
    // TVM counts these windows in int32, which shows in the casts of its kernel.
    shape[spatial[n]] = as_int(counts[n]) ? cast(counts[n], dtypes::int32) : counts[n];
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
  if (restarts_in_tvm(axes, taps))
    k.tvm_differs(
        "starts each sum again for each row or column, where the windows are even along one axis "
        "and not along another");
  const Tensor sum = k.reduce("adaptive_pool_sum", Reducer::Sum, axes, taps,
                              [&](const Index&, const Index&) { return x[source]; });
  return k.map("adaptive_pool_avg", axes, [&](const Index& i) {
    Scalar count = number(1, x.dtype());
    for (const size_t axis : spatial) count = count * cast(window(i, axis).extent, dtypes::int32);
    return sum[i] / count;
  });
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

template <Pooling Pool>
Op pool(std::string_view name, std::string_view summary, Space space, bool counts_padding = false) {
  return with_pooling_attrs(space.layout, counts_padding,
                            {.name = name,
                             .summary = summary,
                             .inputs = {"data"},
                             .canonicalize = space.canonicalize,
                             .infer = infer_pool,
                             .lower = lower_pool<Pool>,
                             .run = run_pool<Pool>,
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
          .lower = lower_pool<adaptive_avg_pool>,
          .run = run_pool<adaptive_avg_pool>,
          .layout = pooling_layout,
          .precision = Precision::Follow};
}

}  // namespace

std::vector<Op> pooling_ops() {
  const Space sequence{"NCW", [](Attrs attrs) { return canonicalize_window(attrs, 1, "layout"); }};
  const Space image{"NCHW", [](Attrs attrs) { return canonicalize_window(attrs, 2, "layout"); }};
  const Space volume{"NCDHW", [](Attrs attrs) { return canonicalize_window(attrs, 3, "layout"); }};
  return {
      pool<max_pool>("nn.max_pool1d", "The largest value in each window of a sequence.", sequence),
      with_gradient(
          max_pool2d_gradient,
          pool<max_pool>("nn.max_pool2d", "The largest value in each window of an image.", image)),
      pool<max_pool>("nn.max_pool3d", "The largest value in each window of a volume.", volume),
      pool<avg_pool>("nn.avg_pool1d", "The average of each window of a sequence.", sequence, true),
      with_gradient(
          avg_pool2d_gradient,
          pool<avg_pool>("nn.avg_pool2d", "The average of each window of an image.", image)),
      pool<avg_pool>("nn.avg_pool3d", "The average of each window of a volume.", volume, true),
      adaptive_pool("nn.adaptive_avg_pool1d", "Averages a sequence down to a given length.",
                    sequence),
      adaptive_pool("nn.adaptive_avg_pool2d", "Averages an image down to a given size.", image),
      adaptive_pool("nn.adaptive_avg_pool3d", "Averages a volume down to a given size.", volume),
  };
}

}  // namespace relax::ops
