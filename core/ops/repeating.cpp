// Operators that repeat elements, or whole tensors.
#include <algorithm>

#include "core/ops/attributes.h"
#include "core/ops/gradient_terms.h"
#include "core/ops/inference.h"
#include "core/ops/layout_rules.h"
#include "core/ops/stages.h"
#include "core/ops/tensor_ops.h"

namespace relax::ops {
namespace {

StructInfo infer_repeat(const CallSite& site) {
  const StructInfo x = site.tensor(0);
  const int64_t repeats = site.attr("repeats").to_int();
  if (repeats < 0) site.fail("cannot repeat ", repeats, " times");
  if (site.attr("axis").is_none()) {
    return x->dims ? with_shape(x, {site.analyzer.simplify(product_of(*x->dims) * repeats)})
                   : with_rank(x, 1);
  }
  const size_t axis = has_rank(x) ? axis_attr(site, x->ndim) : 0;
  if (!x->dims) return repeats == 1 ? x : with_rank(x, x->ndim);
  return with_shape(x,
                    with_entry(*x->dims, axis, site.analyzer.simplify((*x->dims)[axis] * repeats)));
}

void lower_repeat(Kernel& k) {
  Tensor x = k.input(0);
  if (k.attr("axis").is_none()) x = reshape(k, x, {product_of(x.shape())});
  const size_t axis = k.attr("axis").is_none() ? 0 : axis_attr(k, x.rank());
  const int64_t repeats = k.attr("repeats").to_int();
  k.output(k.map("T_repeat", axes_over(with_entry(x.shape(), axis, repeats * x.shape()[axis])),
                 [&](const Index& i) {
                   return repeats == 0 ? number(0, x.dtype())
                                       : x[with_entry(i, axis, floor_div(i[axis], repeats))];
                 }));
}

void repeat_layout(LayoutSite& site) {
  if (!site.attr("axis").is_none()) return layouts::along_axis(site);
  if (layouts::unpacked(site.held(0)).axes != Arrangement::as_written(site.held(0).rank()).axes)
    site.fault = "flattens the data of R.repeat in the new layout";
}

// The shorter of the shape and the repeats gains leading ones.
std::vector<Scalar> tiled_shape(Scalars shape, const std::vector<int64_t>& repeats) {
  std::vector<Scalar> tiled = shape.to_vector();
  while (tiled.size() < repeats.size()) tiled.insert(tiled.begin(), int_imm(1));
  for (size_t back = 1; back <= repeats.size(); ++back) {
    tiled[tiled.size() - back] = tiled[tiled.size() - back] * repeats[repeats.size() - back];
  }
  return tiled;
}

StructInfo infer_tile(const CallSite& site) {
  const StructInfo x = site.tensor(0);
  const std::vector<int64_t> repeats = site.attr("repeats").to_ints();
  if (std::ranges::any_of(repeats, [](int64_t count) { return count < 0; }))
    site.fail("cannot repeat [", join(repeats), "] times");
  if (x->dims)
    return with_shape(x, map_each(tiled_shape(*x->dims, repeats),
                                  [&](Scalar size) { return site.analyzer.simplify(size); }));
  if (!has_rank(x)) return with_rank(x, unknown_rank);
  const int rank = std::max(x->ndim, static_cast<int>(repeats.size()));
  const bool is_copy =
      rank == x->ndim && std::ranges::all_of(repeats, [](int64_t count) { return count == 1; });
  return is_copy ? x : with_rank(x, rank);
}

void lower_tile(Kernel& k) {
  const Tensor x = k.input(0);
  const Scalars shape = tiled_shape(x.shape(), k.attr("repeats").to_ints());
  k.output(k.map("T_tile", axes_over(shape), [&](const Index& i) {
    if (is_empty(shape)) return number(0, x.dtype());
    Index source;
    for (const Scalar size : x.shape())
      source.push_back(floor_mod(i[i.size() - x.rank() + source.size()], size));
    return x[source];
  }));
}

void tile_layout(LayoutSite& site) {
  const Arrangement data = layouts::unpacked(site.held(0));
  const int rank = site.call->sinfo->ndim;
  std::vector<int64_t> repeats = site.attr("repeats").to_ints();
  repeats.insert(repeats.begin(), rank - repeats.size(), 1);
  site.taken[0] = data;
  site.result = layouts::widened(data, rank - data.rank());
  site.set("repeats",
           map_each(site.result->axes, [&](StoredAxis axis) { return repeats[axis.written]; }));
}

StructInfo infer_broadcast_to(const CallSite& site) {
  const StructInfo x = site.tensor(0);
  const StructInfo target = shape_operand(site, 1);
  if (has_rank(target) && target->ndim < x->ndim)
    site.fail("cannot broadcast ", x, " to ", target, ", which has fewer axes");
  if (const auto from = sizes_of(x), to = target->dims; from && to) {
    for (size_t back = 1; back <= from->size(); ++back) {
      const Scalar size = (*from)[from->size() - back];
      const Scalar wanted = (*to)[to->size() - back];
      if (!is_int(size, 1) && proves_different(site, size, wanted)) {
        site.fail("cannot broadcast ", *from, " to ", *to, ": only a size of 1 can grow, and ",
                  size, " is not ", wanted);
      }
    }
  }
  return tensor_shaped_by(site, 1, x->dtype, x->vdevice);
}

void lower_broadcast_to(Kernel& k) {
  const Tensor x = k.input(0);
  k.output(broadcast_to(k, x, k.result_shape()));
}

void broadcast_to_gradient(Backward& b) { b.give(0, op("collapse_sum_to", {b.grad, b.shape(0)})); }

}  // namespace

std::vector<Op> repeating_ops() {
  return {
      {.name = "repeat",
       .summary = "Repeats each element along an axis.",
       .inputs = {"data"},
       .attrs = {int_attr("repeats"), int_attr("axis", none)},
       .infer = infer_repeat,
       .lower = lower_repeat,
       .layout = repeat_layout},
      {.name = "tile",
       .summary = "Repeats the whole tensor along each axis.",
       .inputs = {"data"},
       .attrs = {ints_attr("repeats")},
       .infer = infer_tile,
       .lower = lower_tile,
       .layout = tile_layout},
      {.name = "broadcast_to",
       .summary = "Repeats a tensor along new axes and axes of size 1.",
       .inputs = {"x", {"shape", Input::Form::Shape}},
       .infer = infer_broadcast_to,
       .lower = lower_broadcast_to,
       .gradient = broadcast_to_gradient,
       .precision = Precision::Follow},
  };
}

}  // namespace relax::ops
