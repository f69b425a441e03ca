// Operators that give the same elements in another order.
#include <algorithm>

#include "core/ops/attributes.h"
#include "core/ops/gradient_terms.h"
#include "core/ops/inference.h"
#include "core/ops/layout_rules.h"
#include "core/ops/stages.h"
#include "core/ops/tensor_ops.h"

namespace relax::ops {
namespace {

std::vector<size_t> permutation(const CallSite& site, int ndim) {
  if (site.attr("axes").is_none()) {
    std::vector<size_t> reversed = all_axes(ndim);
    std::ranges::reverse(reversed);
    return reversed;
  }
  const std::vector<int64_t> axes = site.attr("axes").to_ints();
  if (axes.size() != static_cast<size_t>(ndim)) {
    site.fail("needs each axis of ", site.tensor(0), " once, but got [", join(axes), "]");
  }
  return checked_axes(site, axes, ndim);
}

StructInfo infer_permute_dims(const CallSite& site) {
  const StructInfo x = site.tensor(0);
  if (!has_rank(x)) {
    if (!site.attr("axes").is_none())
      site.fail(
          "cannot check its axes against a tensor of unknown rank; give the rank with "
          "R.match_cast");
    return with_rank(x, unknown_rank);
  }
  const std::vector<size_t> order = permutation(site, x->ndim);
  if (std::ranges::is_sorted(order)) return x;
  return x->dims ? with_shape(x, entries_at(*x->dims, order)) : with_rank(x, x->ndim);
}

void lower_permute_dims(Kernel& k) {
  k.name = "transpose";
  const Tensor x = k.input(0);
  k.output(transpose(k, x, permutation(k, x.rank())));
}

void permute_dims_gradient(Backward& b) {
  if (b.attr("axes").is_none()) return b.give(0, op("permute_dims", {b.grad}));
  const std::vector<int64_t> axes = b.attr("axes").to_ints();
  std::vector<int64_t> inverse(axes.size());
  for (size_t i = 0; i < axes.size(); ++i) inverse[checked_axis(b, axes[i], axes.size())] = i;
  b.give(0, permuted(b.grad, inverse));
}

void permute_dims_layout(LayoutSite& site) {
  const Arrangement data = layouts::unpacked(site.held(0));
  const std::vector<size_t> axes = permutation(site, data.rank());
  site.taken[0] = data;
  site.set("axes", map_each(axes, [&](int64_t axis) { return data.position_of(axis); }));
}

StructInfo infer_flip(const CallSite& site) {
  const StructInfo x = site.tensor(0);
  if (has_rank(x)) axis_attr(site, x->ndim);
  return x;
}

void lower_flip(Kernel& k) {
  const Tensor x = k.input(0);
  const size_t axis = axis_attr(k, x.rank());
  k.output(k.map("T_reverse_sequence", axes_over(x.shape()), [&](const Index& i) {
    return x[with_entry(i, axis, x.shape()[axis] - 1 - i[axis])];
  }));
}

StructInfo infer_pixel_shuffle(const CallSite& site) {
  const StructInfo x = site.tensor(0);
  const int64_t factor = site.attr("upscale_factor").to_int();
  if (factor < 1) site.fail("needs an upscale_factor of at least 1, but got ", factor);
  if (x->ndim < 3) site.fail("needs a tensor that ends in channels, height and width, but got ", x);
  if (!x->dims) return with_rank(x, x->ndim);
  std::vector<Scalar> shape = x->dims->to_vector();
  const size_t channel = shape.size() - 3;
  const Scalar block = int_imm(factor) * factor;
  if (proves_different(site, floor_mod(shape[channel], block), int_imm(0))) {
    site.fail("needs channels in multiples of ", block, ", the square of upscale_factor, but got ",
              shape[channel]);
  }
  shape[channel] = floor_div(shape[channel], block);
  for (size_t axis = channel + 1; axis < shape.size(); ++axis) shape[axis] = shape[axis] * factor;
  return with_shape(x, shape);
}

void lower_pixel_shuffle(Kernel& k) {
  const Tensor x = k.input(0);
  const int64_t factor = k.attr("upscale_factor").to_int();
  k.output(k.map("pixel_shuffle", axes_over(k.result_shape(), "i"), [&](Index i) {
    const size_t channel = i.size() - 3;
    for (size_t axis = channel + 1; axis < i.size(); ++axis) {
      i[channel] = i[channel] * factor + floor_mod(i[axis], factor);
      i[axis] = floor_div(i[axis], factor);
    }
    return x[i];
  }));
}

}  // namespace

std::vector<Op> permuting_ops() {
  return {
      {.name = "permute_dims",
       .summary = "Reorders the axes; by default, reverses them.",
       .inputs = {"x"},
       .attrs = {ints_attr("axes", none)},
       .infer = infer_permute_dims,
       .lower = lower_permute_dims,
       .gradient = permute_dims_gradient,
       .layout = permute_dims_layout,
       .precision = Precision::Follow},
      {.name = "flip",
       .summary = "Reverses the elements along one axis.",
       .inputs = {"data"},
       .attrs = {int_attr("axis")},
       .infer = infer_flip,
       .lower = lower_flip,
       .layout = layouts::along_axis},
      {.name = "nn.pixel_shuffle",
       .summary = "Trades channels for height and width.",
       .inputs = {"data"},
       .attrs = {int_attr("upscale_factor")},
       .infer = infer_pixel_shuffle,
       .lower = lower_pixel_shuffle},
  };
}

}  // namespace relax::ops
