// Grids of fractional positions in an image, from -1 to 1 along each axis: making one, and reading
// an image at its positions.
#include <array>

#include "core/ops/attributes.h"
#include "core/ops/inference.h"
#include "core/ops/stages.h"
#include "core/ops/tensor_ops.h"
#include "core/ops/window.h"

namespace relax::ops {
namespace {

// A grid is (batch, height, width, 2). One that can only be (batch, 2, height, width), which is what
// R.image.affine_grid gives and TVM's kernel reads, is taken as that.
size_t coordinate_axis(const CallSite& site) {
  const Scalars shape = *site.tensor(1)->dims;
  if (!is_int(shape[3], 2) && is_int(shape[1], 2)) return 1;
  if (proves_different(site, shape[3], int_imm(2)))
    site.fail("needs a grid of shape (batch, height, width, 2), but got ", shape);
  return 3;
}

StructInfo infer_grid_sample(const CallSite& site) {
  const StructInfo x = site.tensor(0);
  const StructInfo grid = tensor_of_rank(site, 1, 4);
  const Layout layout(site, "layout", "NCHW");
  const auto sizes = layout.standard_sizes(site, 0);
  if (!sizes || !grid->dims) return with_rank(x, layout.rank());
  require_size(site, 1, 0, sizes->front());
  const Scalars places = without_entry(*grid->dims, coordinate_axis(site));
  return with_shape(x, layout.shape_of(site, {(*sizes)[0], (*sizes)[1], places[1], places[2]}));
}

std::string grid_sample_in_tvm(const CallSite& site) {
  const bool is_known = site.tensor(0)->dims && site.tensor(1)->dims;
  return is_known && coordinate_axis(site) == 1 ? "has a height of 2 where its grid is (batch, 2, "
                                                  "height, width), which its kernel does not give"
                                                : "";
}

Scalar whole(Name rounding, Scalar position) {
  return cast(math(rounding, position), dtypes::int32);
}

// How much each of four neighbours counts, for a position `fraction` past the second.
std::array<Scalar, 4> cubic_weights(Scalar fraction) {
  constexpr double alpha = -0.75;
  const auto near = [](Scalar distance) {
    return (float_imm(alpha + 2) * distance - float_imm(alpha + 3)) * distance * distance + 1;
  };
  const auto far = [](Scalar distance) {
    const Scalar slope = float_imm(alpha) * distance - float_imm(5 * alpha);
    return (slope * distance + float_imm(8 * alpha)) * distance - float_imm(4 * alpha);
  };
  return {far(fraction + 1), near(fraction), near(1 - fraction), far(2 - fraction)};
}

// Samples one channel of one image.
class Sampler {
 public:
  Sampler(const Kernel& k, Tensor image, const Index& i)
      : image_(image),
        batch_(i[0]),
        channel_(i[1]),
        height_(image.shape()[2]),
        width_(image.shape()[3]),
        padding_(choice_attr(k, "padding_mode", {"zeros", "border", "reflection"})),
        aligns_corners_(k.attr("align_corners").to_bool()) {}

  Scalar sample(Name method, Scalar grid_y, Scalar grid_x) const {
    const Scalar y = in_pixels(grid_y, height_);
    const Scalar x = in_pixels(grid_x, width_);
    if (method == "bicubic") return bicubic(y, x);
    const Scalar row = padded(y, height_);
    const Scalar column = padded(x, width_);
    if (method == "bilinear") return bilinear(row, column);
    return pixel(whole("nearbyint", row), whole("nearbyint", column));
  }

 private:
  Scalar in_pixels(Scalar coordinate, Scalar size) const {
    return aligns_corners_ ? (coordinate + 1) * (size - 1) / 2
                           : float_imm(-0.5) + (coordinate + 1) * size / 2;
  }

  Scalar reflected(Scalar position, Scalar size) const {
    const Scalar edge = aligns_corners_ ? int_imm(0, dtypes::int32) : float_imm(-0.5);
    if (aligns_corners_ && is_int(size, 1)) return position;
    const Scalar span = aligns_corners_ ? maximum(size - 1, 1) : size;
    const Scalar distance = absolute(edge - position);
    const Scalar bounces = cast(cast(distance, dtypes::int32) / span, dtypes::int32);
    const Scalar rest = distance - bounces * span;
    return if_then_else(
        logical_and(position >= edge, position <= span + edge), position,
        if_then_else(equal(trunc_mod(bounces, 2), 0), rest + edge, span - rest + edge));
  }

  // Where a position that may be outside the image is read from.
  Scalar padded(Scalar position, Scalar size) const {
    if (padding_ == "zeros") return position;
    if (padding_ == "reflection") position = reflected(position, size);
    return minimum(maximum(position, 0), size - 1);
  }

  Scalar pixel(Scalar y, Scalar x) const {
    return if_then_else(all_of({y >= 0, x >= 0, y < height_, x < width_}),
                        image_[{batch_, channel_, y, x}], number(0, image_.dtype()));
  }

  Scalar bilinear(Scalar y, Scalar x) const {
    const Scalar top = whole("floor", y);
    const Scalar left = whole("floor", x);
    const Scalar down = y - top;
    const Scalar across = x - left;
    // These are float32 at least.
    const Scalar up = float_imm(1) - down;
    const Scalar back = float_imm(1) - across;
    return pixel(top, left) * up * back + pixel(top, left + 1) * up * across +
           pixel(top + 1, left) * down * back + pixel(top + 1, left + 1) * down * across;
  }

  Scalar bicubic(Scalar y, Scalar x) const {
    const auto blend = [&](Scalar position, Scalar size, FunctionRef<Scalar(Scalar)> value_at) {
      const Scalar below = whole("floor", position);
      Scalar sum;
      int64_t offset = -1;
      for (const Scalar weight : cubic_weights(position - below)) {
        const Scalar neighbour = padded(below + offset++, size);
        const Scalar term =
            value_at(neighbour->dtype.is_float() ? cast(neighbour, dtypes::int32) : neighbour) *
            weight;
        sum = sum ? sum + term : term;
      }
      return sum;
    };
    return blend(y, height_, [&](Scalar row) {
      return blend(x, width_, [&](Scalar column) { return pixel(row, column); });
    });
  }

  Tensor image_;
  Scalar batch_;
  Scalar channel_;
  Scalar height_;
  Scalar width_;
  Name padding_;
  bool aligns_corners_;
};

void lower_grid_sample(Kernel& k) {
  const Layout layout(k, "layout", "NCHW");
  const Name method = choice_attr(k, "method", {"bilinear", "nearest", "bicubic"});
  const Tensor image = layout.to_standard(k, k.input(0));
  const Tensor grid = k.input(1);
  const size_t axis = coordinate_axis(k);
  if (axis == 3 && layout.letters() == "NCHW")
    k.tvm_differs("reads a grid of (batch, height, width, 2) as (batch, 2, height, width)");
  const Scalars places = without_entry(grid.shape(), axis);
  const Axes axes{
      {"n", image.shape()[0]}, {"c", image.shape()[1]}, {"h", places[1]}, {"w", places[2]}};
  k.output(layout.from_standard(k, k.map("compute", axes, [&](const Index& i) {
    const auto coordinate = [&](int64_t which) {
      return grid[with_inserted(without_entry(i, 1), axis, int_imm(which))];
    };
    return Sampler(k, image, i).sample(method, coordinate(1), coordinate(0));
  })));
}

StructInfo infer_affine_grid(const CallSite& site) {
  const StructInfo x = tensor_of_rank(site, 0, 3);
  const std::optional<Scalars> target = target_sizes(site, 2);
  if (x->dims &&
      (as_int((*x->dims)[1]).value_or(2) != 2 || as_int((*x->dims)[2]).value_or(3) != 3)) {
    site.fail("needs a batch of 2 by 3 matrices, but got ", *x->dims);
  }
  if (!x->dims || !target) return with_rank(x, 4);
  return with_shape(x, {x->dims->front(), int_imm(2), target->front(), target->back()});
}

void lower_affine_grid(Kernel& k) {
  const Tensor x = k.input(0);
  const Scalars shape = k.result_shape();
  if (as_int(shape[2]).value_or(0) < 2 || as_int(shape[3]).value_or(0) < 2) {
    k.fail("can be lowered only for literal sizes of at least 2, but got ", shape.slice(2, 4));
  }
  k.output(
      k.map("compute", {{"n", shape[0]}, {"dim", shape[1]}, {"i", shape[2]}, {"j", shape[3]}},
            [&](const Index& i) {
              // From -1 to just under 1.
              const auto coordinate = [&](size_t axis) {
                const double step = (2 - 1e-7) / static_cast<double>(shape[axis]->int_value - 1);
                return number(-1, x.dtype()) + i[axis] * number(step, x.dtype());
              };
              const auto entry = [&](int64_t column) { return x[{i[0], i[1], int_imm(column)}]; };
              return entry(0) * coordinate(3) + entry(1) * coordinate(2) + entry(2);
            }));
}

}  // namespace

std::vector<Op> grid_ops() {
  return {
      {.name = "image.grid_sample",
       .summary = "Samples an image at the positions in a grid.",
       .inputs = {"data", "grid"},
       .attrs = {string_attr("method", "bilinear"), string_attr("layout", "NCHW"),
                 string_attr("padding_mode", "zeros"), bool_attr("align_corners", false)},
       .infer = infer_grid_sample,
       .tvm_infers = grid_sample_in_tvm,
       .lower = lower_grid_sample,
       .precision = Precision::Follow},
      {.name = "image.affine_grid",
       .summary = "Where each pixel of a grid lands under an affine map.",
       .inputs = {"data", {"size", Input::Form::Shape}},
       .infer = infer_affine_grid,
       .lower = lower_affine_grid,
       .precision = Precision::Follow,
       .desugar = [](const CallSite& site) { return with_sizes_spread(site, 2, {}); }},
  };
}

}  // namespace relax::ops
