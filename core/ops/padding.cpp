// Adds elements around a tensor's edges.
#include <algorithm>

#include "core/ops/attributes.h"
#include "core/ops/inference.h"
#include "core/ops/stages.h"
#include "core/ops/tensor_ops.h"

namespace relax::ops {
namespace {

std::vector<Margin> margins_of(const CallSite& site, size_t rank) {
  const std::vector<int64_t> widths = site.attr("pad_width").to_ints();
  if (widths.size() != 2 * rank) {
    site.fail("needs a width before and after each axis of ", site.tensor(0), ", so ", 2 * rank,
              " numbers, but got [", join(widths), "]");
  }
  return map_each(all_axes(rank), [&](size_t axis) {
    return Margin{int_imm(widths[2 * axis]), int_imm(widths[2 * axis + 1])};
  });
}

StructInfo infer_pad(const CallSite& site) {
  const StructInfo x = site.tensor(0);
  if (!has_rank(x)) return x;
  const std::vector<Margin> margins = margins_of(site, x->ndim);
  if (!x->dims) return with_rank(x, x->ndim);
  for (size_t axis = 0; axis < margins.size(); ++axis) {
    if (is_int((*x->dims)[axis], 0) && !margins[axis].is_empty() &&
        site.attr("pad_mode").to_string() != "constant")
      site.fail("has no element to repeat, since axis ", axis, " of ", *x->dims, " is empty");
  }
  return with_shape(x, map_each(all_axes(x->ndim), [&](size_t axis) {
                      return (*x->dims)[axis] + (margins[axis].before + margins[axis].after);
                    }));
}

// Padding that repeats the tensor's own elements. `source` gets a position that may be outside the
// axis, and the axis's size.
void pad_from_inside(Kernel& k, Name stage, FunctionRef<Scalar(Scalar, Scalar)> source) {
  k.name = cat(k.attr("pad_mode").to_string(), "_pad");
  const Tensor x = k.input(0);
  const std::vector<Margin> margins = margins_of(k, x.rank());
  k.output(k.map(stage, axes_over(padded_shape(k, x.shape(), margins), "i"), [&](Index i) {
    for (size_t axis = 0; axis < i.size(); ++axis)
      i[axis] = source(i[axis] - margins[axis].before, x.shape()[axis]);
    return x[i];
  }));
}

// Whether each margin is shorter than its axis, so that one reflection fills it.
bool is_reflected_once(const Kernel& k) {
  const Scalars shape = *k.tensor(0)->dims;
  const std::vector<Margin> margins = margins_of(k, shape.size());
  return std::ranges::all_of(all_axes(shape.size()), [&](size_t axis) {
    const Scalar widest = maximum(margins[axis].before, margins[axis].after);
    return widest->int_value <= 0 || k.analyzer.proves(widest < shape[axis]);
  });
}

void lower_pad(Kernel& k) {
  const Name mode = choice_attr(k, "pad_mode", {"constant", "reflect", "replicate", "circular"});
  if (mode == "reflect" && !is_reflected_once(k)) {
    k.tvm_differs("reads out of bounds where a margin is as wide as its axis");
    pad_from_inside(k, "ReflectPadInput", [](Scalar at, Scalar size) {
      const Scalar period = maximum(2 * size - 2, 1);
      return minimum(floor_mod(at, period), floor_mod(-at, period));
    });
  } else if (mode == "reflect") {
    pad_from_inside(k, "ReflectPadInput", [](Scalar at, Scalar size) {
      return if_then_else(at < 0, -at, if_then_else(at >= size, 2 * size - 2 - at, at));
    });
  } else if (mode == "replicate") {
    pad_from_inside(k, "ReplicatePadInput", [](Scalar at, Scalar size) {
      return if_then_else(at < 0, int_imm(0), if_then_else(at >= size, size - 1, at));
    });
  } else if (mode == "circular") {
    pad_from_inside(k, "CircularPadInput",
                    [](Scalar at, Scalar size) { return floor_mod(at + size, size); });
  } else {
    const Tensor x = k.input(0);
    k.output(pad(k, "PadInput", x, margins_of(k, x.rank()),
                 number(k.attr("pad_value").to_float(), x.dtype())));
  }
}

}  // namespace

std::vector<Op> padding_ops() {
  return {{.name = "nn.pad",
           .summary = "Surrounds a tensor with a constant, or with its own elements.",
           .inputs = {"data"},
           .attrs = {ints_attr("pad_width"), string_attr("pad_mode", "constant"),
                     float_attr("pad_value", 0.0)},
           .printed_attrs = {"pad_width", "pad_value", "pad_mode"},
           .infer = infer_pad,
           .lower = lower_pad}};
}

}  // namespace relax::ops
