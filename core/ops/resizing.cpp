// Operators that resample images and volumes to another size.
#include <algorithm>
#include <cctype>
#include <span>

#include "core/ops/attributes.h"
#include "core/ops/inference.h"
#include "core/ops/layout_rules.h"
#include "core/ops/stages.h"
#include "core/ops/tensor_ops.h"
#include "core/ops/window.h"

namespace relax::ops {
namespace {

Scalar whole(Scalar value) { return cast(value, dtypes::int32); }

const Call* desugar_resize(const CallSite& site) {
  const size_t count = spatial_letters(site).size();
  const Attr& given = site.attr("roi");
  std::vector<Attr> roi(2 * count, given.is_none() ? Attr(0.0) : given);
  if (const auto* corners = given.as<List<Attr>>()) roi = corners->to_vector();
  for (Attr& corner : roi) corner = float_imm(corner.to_float());
  return with_sizes_spread(site, count, site.call->attrs.with("roi", List<Attr>(roi)));
}

StructInfo infer_resize(const CallSite& site) {
  const std::string space = spatial_letters(site);
  const StructInfo x = site.tensor(0);
  const StructInfo like = with_dtype(x, dtype_or(site, "out_dtype", x->dtype));
  const std::optional<Scalars> target = target_sizes(site, space.size());
  const Layout layout(site, "layout", cat("NC", space));
  auto sizes = layout.standard_sizes(site, 0);
  if (!sizes || !target) return with_rank(like, layout.rank());
  std::ranges::copy(*target, sizes->begin() + 2);
  return with_shape(like, layout.shape_of(site, *sizes));
}

// A float that holds the elements.
DType working_dtype(DType dtype) {
  return dtype.bits <= 16 || dtype == dtypes::float32 ? dtypes::float32 : dtypes::float64;
}

// One spatial axis of a resize.
struct Stretch {
  size_t axis;
  Scalar from;
  Scalar to;
  // The part to crop to, as fractions of the axis.
  Scalar crop_start;
  Scalar crop_end;

  Scalar real(Scalar value) const { return cast(value, crop_start->dtype); }
  Scalar inside(Scalar position) const { return maximum(minimum(position, from - 1), 0); }
};

// Where position `i` of the result lies in the operand, as a fraction.
Scalar source_of(const Kernel& k, const Stretch& stretch, Scalar i) {
  const Name mode = choice_attr(k, "coordinate_transformation_mode",
                                {"half_pixel", "align_corners", "asymmetric", "pytorch_half_pixel",
                                 "tf_half_pixel_for_nn", "tf_crop_and_resize"});
  if (mode == "tf_crop_and_resize") {
    const Scalar last = stretch.real(stretch.from - 1);
    const Scalar middle = (stretch.crop_start + stretch.crop_end) * last / 2;
    if (is_int(stretch.to, 1)) return middle;
    return if_then_else(equal(stretch.to, 1), middle,
                        stretch.crop_start * last + i * (stretch.crop_end - stretch.crop_start) *
                                                        last / stretch.real(stretch.to - 1));
  }
  if (mode == "align_corners")
    return is_int(stretch.to, 1)
               ? float_imm(0)
               : stretch.real(stretch.from - 1) / stretch.real(maximum(stretch.to - 1, 1)) * i;
  const Scalar scale = stretch.real(stretch.from) / stretch.real(stretch.to);
  if (mode == "asymmetric") return scale * i;
  const Scalar half = float_imm(0.5);
  if (mode == "tf_half_pixel_for_nn") return (i + half) * scale;
  const Scalar centered = (i + half) * scale - half;
  return mode == "half_pixel" ? centered : if_then_else(stretch.to > 1, centered, float_imm(0));
}

Scalar nearest_source(const Kernel& k, const Stretch& stretch, Scalar i) {
  const Name mode = k.attr("coordinate_transformation_mode").to_string();
  Name rounding =
      choice_attr(k, "rounding_method",
                  {"", "round", "floor", "ceil", "round_prefer_floor", "round_prefer_ceil"});
  if (rounding.empty()) rounding = mode == "align_corners" ? "round" : "floor";

  const int64_t from = as_int(stretch.from).value_or(0);
  const int64_t to = as_int(stretch.to).value_or(0);
  const bool grows_by_a_whole = from > 0 && to > 0 && to % from == 0;
  const bool is_image = spatial_letters(k) == "HW";  // TVM takes no such shortcut in a volume.
  if (is_image && grows_by_a_whole && mode == "asymmetric" && rounding == "floor")
    return i / (to / from);

  const Scalar source = source_of(k, stretch, i);
  const Scalar tolerance = float_imm(1e-5);
  if (rounding == "round") return whole(math("round", source));
  if (rounding == "floor") return whole(math("floor", source + tolerance));
  if (rounding == "ceil") return whole(math("ceil", source - tolerance));
  return whole(rounding == "round_prefer_floor" ? math("ceil", source - float_imm(0.5))
                                                : math("floor", source + float_imm(0.5)));
}

// Blends the two neighbours along each of `stretches` in turn.
Scalar interpolate(const Kernel& k, Tensor x, std::span<const Stretch> stretches, const Index& i) {
  if (stretches.empty()) return cast(x[i], working_dtype(x.dtype()));
  const Stretch& stretch = stretches.front();
  const Scalar source = source_of(k, stretch, i[stretch.axis]);
  const Scalar below = whole(math("floor", source));
  const auto at = [&](Scalar position) {
    return interpolate(k, x, stretches.subspan(1),
                       with_entry(i, stretch.axis, stretch.inside(position)));
  };
  const Scalar fraction = source - below;
  return at(below) * (1 - fraction) + at(below + 1) * fraction;
}

// How much each of the four elements around `source` counts.
std::vector<Scalar> cubic_weights(const Kernel& k, const Stretch& stretch, Scalar source) {
  const double alpha = k.attr("cubic_alpha").to_float();
  const Scalar t = source - math("floor", source);
  const Scalar square = t * t;
  const Scalar cube = square * t;
  std::vector<Scalar> weights{
      float_imm(alpha) * (cube - 2 * square + t),
      float_imm(alpha + 2) * cube - float_imm(3 + alpha) * square + 1,
      float_imm(-(alpha + 2)) * cube + float_imm(3 + 2 * alpha) * square - float_imm(alpha) * t,
      float_imm(-alpha) * cube + float_imm(alpha) * square};
  if (!k.attr("cubic_exclude").to_bool()) return weights;

  const Scalar below = whole(math("floor", source));
  Scalar total = float_imm(0);
  for (size_t n = 0; n < weights.size(); ++n) {
    const Scalar is_before = below - 1 + n < 0;
    const Scalar is_outside = logical_or(is_before, below + n > stretch.from);
    weights[n] = if_then_else(is_outside, float_imm(0), weights[n]);
    total = total + weights[n];
  }
  return map_each(weights, [&](Scalar weight) { return weight / total; });
}

Scalar interpolate_cubic(const Kernel& k, Tensor x, std::span<const Stretch> stretches,
                         const Index& i) {
  if (stretches.empty()) return cast(x[i], working_dtype(x.dtype()));
  const Stretch& stretch = stretches.front();
  const Scalar source = source_of(k, stretch, i[stretch.axis]);
  const Scalar below = whole(math("floor", source));
  Scalar sum = float_imm(0);
  int64_t offset = -1;
  for (const Scalar weight : cubic_weights(k, stretch, source)) {
    const Index neighbour = with_entry(i, stretch.axis, stretch.inside(below + offset++));
    sum = sum + interpolate_cubic(k, x, stretches.subspan(1), neighbour) * weight;
  }
  return sum;
}

Scalar resample(const Kernel& k, Tensor x, std::span<const Stretch> stretches, Index i) {
  const Name method = choice_attr(k, "method", {"nearest_neighbor", "linear", "cubic"});
  if (method == "linear") return interpolate(k, x, stretches, i);
  if (method == "cubic") return interpolate_cubic(k, x, stretches, i);
  for (const Stretch& stretch : stretches)
    i[stretch.axis] = stretch.inside(nearest_source(k, stretch, i[stretch.axis]));
  return working_dtype(x.dtype()) == dtypes::float32 ? cast(x[i], dtypes::float32) : x[i];
}

std::vector<Stretch> stretches_of(const Kernel& k, Scalars from, Scalars to) {
  const std::string space = spatial_letters(k);
  const Layout layout(k, "layout", cat("NC", space));
  const List<Attr> roi = *k.attr("roi").as<List<Attr>>();
  if (roi.size() != 2 * space.size())
    k.fail("needs ", 2 * space.size(), " numbers for roi, but got ", roi.size());
  const bool blends = k.attr("method").to_string() != "nearest_neighbor";
  const DType dtype = blends ? working_dtype(k.tensor(0)->dtype) : dtypes::float32;
  return map_each(all_axes(space.size()), [&](size_t n) {
    if (contains(layout.letters(), std::tolower(space[n])))
      k.fail("cannot resize along ", space[n], ", which its layout splits into blocks");
    const size_t axis = layout.position_of(space[n]);
    return Stretch{axis, from[axis], to[axis], float_imm(roi[n].to_float(), dtype),
                   float_imm(roi[space.size() + n].to_float(), dtype)};
  });
}

bool reaches_outside(const Stretch& stretch) {
  const auto [low, high] =
      std::minmax(stretch.crop_start->float_value, stretch.crop_end->float_value);
  return low < 0 || high > 1;
}

void note_faults(Kernel& k, Tensor x, const std::vector<Stretch>& stretches) {
  const Name mode = k.attr("coordinate_transformation_mode").to_string();
  if (k.result_dtype() != x.dtype()) k.tvm_differs("ignores out_dtype");
  if (working_dtype(x.dtype()) != dtypes::float32)
    k.tvm_differs("rounds ", x.dtype(), " to float32");
  if (mode == "align_corners" &&
      std::ranges::any_of(stretches, [](const Stretch& each) { return !as_int(each.to); }))
    k.tvm_differs("divides by zero where a symbolic size of the result is 1");
  if (mode != "tf_crop_and_resize" || stretches.size() != 3) return;
  const Stretch& depth = stretches.front();
  const Stretch& width = stretches.back();
  if (!same(depth.crop_start, width.crop_start) || !same(depth.crop_end, width.crop_end))
    k.tvm_differs("exchanges the depth and the width in roi");
  if (reaches_outside(depth)) k.tvm_differs("does not extrapolate along the depth");
}

void lower_resize(Kernel& k) {
  const Tensor x = k.input(0);
  const Scalars shape = k.result_shape();
  const std::vector<Stretch> stretches = stretches_of(k, x.shape(), shape);
  note_faults(k, x, stretches);
  const bool crops = k.attr("coordinate_transformation_mode").to_string() == "tf_crop_and_resize";
  const size_t cropped_axes = reaches_outside(stretches[0]) ? stretches.size() : 2;
  k.output(k.map("resize", axes_over(shape, "i"), [&](const Index& i) {
    Scalar value = resample(k, x, stretches, i);
    const Scalar fill = number(k.attr("extrapolation_value").to_float(), value->dtype);
    for (const Stretch& stretch : std::span(stretches).last(crops ? cropped_axes : 0)) {
      const Scalar source = source_of(k, stretch, i[stretch.axis]);
      value = if_then_else(source < 0, fill, if_then_else(source > stretch.from - 1, fill, value));
    }
    return cast(value, k.result_dtype());
  }));
}

void resize_layout(LayoutSite& site) {
  const auto* desired = site.desired();
  if (desired && desired->empty()) site.fail(R"(needs a desired layout, such as ["NHWC"])");
  site.use(desired ? layouts::toward(site, "layout", desired->front(), site.tensor(0))
                   : layouts::unpacked(site.held(0)));
  layouts::rename(site, "layout", *site.result);
}

Op resize(std::string_view name, std::string_view summary, const char* layout,
          const char* rounding) {
  return {.name = name,
          .summary = summary,
          .inputs = {"data", {"size", Input::Form::Shape}},
          .attrs = {{"roi", AttrSpec::Type::Any, none},
                    string_attr("layout", layout),
                    string_attr("method", "linear"),
                    string_attr("coordinate_transformation_mode", "half_pixel"),
                    string_attr("rounding_method", rounding),
                    float_attr("cubic_alpha", -0.75),
                    int_attr("cubic_exclude", 0),
                    float_attr("extrapolation_value", 0.0),
                    dtype_attr("out_dtype", none)},
          .infer = infer_resize,
          .lower = lower_resize,
          .layout = resize_layout,
          .precision = Precision::Follow,
          .desugar = desugar_resize};
}

}  // namespace

std::vector<Op> resizing_ops() {
  return {
      resize("image.resize2d", "Resamples an image to another height and width.", "NCHW", "round"),
      resize("image.resize3d", "Resamples a volume to another depth, height and width.", "NCDHW",
             ""),
  };
}

}  // namespace relax::ops
