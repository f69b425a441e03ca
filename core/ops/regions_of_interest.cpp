// Operators that bring regions of an image to one size, by cutting each into a grid of bins.
#include <array>
#include <limits>

#include "core/ops/attributes.h"
#include "core/ops/inference.h"
#include "core/ops/stages.h"
#include "core/ops/tensor_ops.h"

namespace relax::ops {
namespace {

Attrs spread_pooled_size(Attrs attrs) {
  const std::vector<int64_t> size = attrs.at("pooled_size").to_ints();
  return size.size() == 1 ? attrs.with("pooled_size", std::vector(2, size[0])) : attrs;
}

// A region is the number of its image, and two corners.
StructInfo infer_regions_of(const CallSite& site, Name layout) {
  const StructInfo x = tensor_of_rank(site, 0, 4);
  const StructInfo regions = tensor_of_rank(site, 1, 2);
  require_size(site, 1, 1, int_imm(5));
  const std::vector<int64_t> size = site.attr("pooled_size").to_ints();
  if (size.size() != 2 || size[0] < 0 || size[1] < 0)
    site.fail("needs a height and a width for pooled_size, but got [", join(size), "]");
  if (!x->dims || !regions->dims) return with_rank(x, 4);
  const size_t channel = layout == "NCHW" ? 1 : 3;
  return with_shape(x, with_inserted({regions->dims->front(), int_imm(size[0]), int_imm(size[1])},
                                     channel, (*x->dims)[channel]));
}

StructInfo infer_roi_align(const CallSite& site) {
  choice_attr(site, "mode", {"avg", "max"});
  return infer_regions_of(site, choice_attr(site, "layout", {"NCHW", "NHWC"}));
}

StructInfo infer_roi_pool(const CallSite& site) {
  return infer_regions_of(site, choice_attr(site, "layout", {"NCHW"}));
}

// The bins of all regions, and where one of them lies in its image.
class Bins {
 public:
  Bins(Kernel& k, Name layout)
      : image_(k.input(0)),
        regions_(k.input(1)),
        scale_(number(k.attr("spatial_scale").to_float(),
                      regions_.dtype().is_float() ? regions_.dtype() : dtypes::float32)),
        channel_axis_(layout == "NCHW" ? 1 : 3) {
    const Scalars shape = k.result_shape();
    const auto bins_along = [&](size_t n) { return cast(shape[spatial_axis(n)], dtypes::int32); };
    axes = {{"i", shape[0]}, {"ph", bins_along(0)}, {"pw", bins_along(1)}};
    axes.insert(axes.begin() + channel_axis_, {"c", shape[channel_axis_]});
  }

  // Each takes 0 for the height and 1 for the width.
  Scalar size(size_t n) const { return image_.shape()[spatial_axis(n)]; }
  Scalar count(size_t n) const { return axes[spatial_axis(n)].extent; }
  Scalar bin(size_t n) const { return axes[spatial_axis(n)].var; }
  Scalar region_start(size_t n) const { return field(2 - n) * scale_; }
  Scalar region_end(size_t n) const { return field(4 - n) * scale_; }

  Scalar pixel(Scalar y, Scalar x) const {
    return image_[with_inserted({cast(field(0), dtypes::int32), y, x}, channel_axis_,
                                axes[channel_axis_].var)];
  }
  Scalar real(Scalar value) const { return cast(value, scale_->dtype); }
  DType dtype() const { return image_.dtype(); }

  Axes axes;

 private:
  size_t spatial_axis(size_t n) const { return n + (channel_axis_ == 1 ? 2 : 1); }
  Scalar field(size_t n) const { return regions_[{axes[0].var, int_imm(static_cast<int64_t>(n))}]; }

  Tensor image_;
  Tensor regions_;
  Scalar scale_;
  size_t channel_axis_;
};

Scalar whole(Name rounding, Scalar position) {
  return cast(math(rounding, position), dtypes::int32);
}

// A region is rounded to whole pixels, and so is each bin, outwards.
void lower_roi_pool(Kernel& k) {
  const Bins bins(k, "NCHW");
  const Axes pixels{{"rh", bins.size(0)}, {"rw", bins.size(1)}};
  std::vector<Scalar> is_in_bin;
  Scalar is_empty = bool_imm(false);
  for (size_t n = 0; n < 2; ++n) {
    const auto rounded = [&](Scalar at) { return whole("floor", at + float_imm(0.5)); };
    const Scalar first = rounded(bins.region_start(n));
    const Scalar step =
        bins.real(maximum(rounded(bins.region_end(n)) - first + 1, 1)) / bins.real(bins.count(n));
    const auto edge = [&](Name rounding, Scalar bin) {
      return minimum(maximum(whole(rounding, bins.real(bin) * step) + first, 0), bins.size(n));
    };
    const Scalar begin = edge("floor", bins.bin(n));
    const Scalar end = edge("ceil", bins.bin(n) + 1);
    is_in_bin.insert(is_in_bin.end(), {begin <= pixels[n].var, pixels[n].var < end});
    is_empty = logical_or(is_empty, end <= begin);
  }
  const Scalar nothing = number(-std::numeric_limits<double>::infinity(), bins.dtype());
  const Tensor largest =
      k.reduce("compute", Reducer::Max, bins.axes, pixels, [&](const Index&, const Index& at) {
        return if_then_else(all_of(is_in_bin), bins.pixel(at[0], at[1]), nothing);
      });
  k.output(k.map("compute", bins.axes, [&](const Index& i) {
    return if_then_else(is_empty, number(0, bins.dtype()), largest[i]);
  }));
}

// Blends the four pixels around a position. Up to a pixel outside the image, it is the edge's.
Scalar sample(const Bins& bins, const std::array<Scalar, 2>& position) {
  const Scalar zero = number(0, bins.dtype());
  std::array<Scalar, 2> below;
  std::array<Scalar, 2> fraction;
  for (size_t n = 0; n < 2; ++n) {
    const Scalar inside = minimum(maximum(position[n], 0), bins.real(bins.size(n) - 1));
    below[n] = whole("floor", inside);
    fraction[n] = inside - below[n];
  }
  Scalar sum = zero;
  for (const int right : {0, 1}) {
    for (const int down : {0, 1}) {
      const Scalar y = below[0] + down;
      const Scalar x = below[1] + right;
      const Scalar weight =
          (right ? fraction[1] : 1 - fraction[1]) * (down ? fraction[0] : 1 - fraction[0]);
      const Scalar exists = all_of({y >= 0, y <= bins.size(0) - 1, x >= 0, x <= bins.size(1) - 1});
      sum = sum + if_then_else(exists, weight * bins.pixel(y, x), zero);
    }
  }
  const Scalar is_before = logical_or(position[0] < -1, position[1] < -1);
  const Scalar is_outside = logical_or(logical_or(is_before, position[0] > bins.real(bins.size(0))),
                                       position[1] > bins.real(bins.size(1)));
  return if_then_else(is_outside, zero, sum);
}

// Each bin is sampled on an even grid: of sample_ratio points a side, or else about one a pixel.
void lower_roi_align(Kernel& k) {
  const Bins bins(k, k.attr("layout").to_string());
  const int64_t ratio = k.attr("sample_ratio").to_int();
  const bool is_aligned = k.attr("aligned").to_bool();
  const bool may_have_no_samples = is_aligned && ratio <= 0;
  if (may_have_no_samples)
    k.tvm_differs("never writes the result of a region without height or width");

  Axes samples;
  std::array<Scalar, 2> position;
  Scalar has_samples = bool_imm(true);
  for (size_t n = 0; n < 2; ++n) {
    const Scalar length = bins.region_end(n) - bins.region_start(n);
    const Scalar step = (is_aligned ? length : maximum(length, 1)) / bins.real(bins.count(n));
    Scalar count = ratio > 0 ? int_imm(ratio, dtypes::int32) : whole("ceil", step);
    if (may_have_no_samples) {
      has_samples = logical_and(has_samples, count > 0);
      count = maximum(count, 1);
    }
    const Scalar within = bins.real(samples.emplace_back(n == 0 ? "rh" : "rw", count).var) +
                          bins.real(float_imm(0.5));
    position[n] =
        bins.region_start(n) + bins.real(bins.bin(n)) * step + within * step / bins.real(count);
  }
  const Scalar value = if_then_else(has_samples, sample(bins, position), number(0, bins.dtype()));
  const bool takes_max = k.attr("mode").to_string() == "max";
  k.output(k.reduce("compute", takes_max ? Reducer::Max : Reducer::Sum, bins.axes, samples,
                    [&](const Index&, const Index&) {
                      return takes_max ? value
                                       : value / bins.real(samples[0].extent * samples[1].extent);
                    }));
}

}  // namespace

std::vector<Op> region_ops() {
  return {
      {.name = "vision.roi_align",
       .summary = "Resamples each region of interest to one size, by interpolation.",
       .inputs = {"data", "rois"},
       .attrs = {ints_attr("pooled_size"), float_attr("spatial_scale"),
                 int_attr("sample_ratio", -1), bool_attr("aligned", false),
                 string_attr("layout", "NCHW"), string_attr("mode", "avg")},
       .canonicalize = spread_pooled_size,
       .infer = infer_roi_align,
       .lower = lower_roi_align,
       .precision = Precision::Follow},
      {.name = "vision.roi_pool",
       .summary = "Max-pools each region of interest to one size.",
       .inputs = {"data", "rois"},
       .attrs = {ints_attr("pooled_size"), float_attr("spatial_scale"),
                 string_attr("layout", "NCHW")},
       .canonicalize = spread_pooled_size,
       .infer = infer_roi_pool,
       .lower = lower_roi_pool,
       .precision = Precision::Follow},
  };
}

}  // namespace relax::ops
