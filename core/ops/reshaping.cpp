// Operators that give the same elements, in the same order, another shape.
#include <algorithm>

#include "core/ops/attributes.h"
#include "core/ops/gradient_terms.h"
#include "core/ops/inference.h"
#include "core/ops/layout_rules.h"
#include "core/ops/stages.h"
#include "core/ops/tensor_ops.h"
#include "core/support/sorting.h"

namespace relax::ops {
namespace {

// In a shape written as a list, 0 copies the operand's size on that axis, and -1 stands for
// whatever size is left over.
const Call* desugar_reshape(const CallSite& site) {
  const auto* written = site.arg(1)->as<ShapeExpr>();
  if (!written) return site.call;
  const auto is_negative = [](Scalar size) { return as_int(size).value_or(0) < 0; };
  const auto is_open = [&](Scalar size) { return is_negative(size) || is_int(size, 0); };
  if (std::ranges::none_of(written->dims, is_open)) return site.call;
  const std::optional<Scalars> old = sizes_of(site.tensor(0));
  if (!old)
    site.fail("can work out the sizes 0 and -1 in ", written->dims,
              " only from a known shape, but got ", site.tensor(0));

  // An empty tensor stays empty, so a 0 in its new shape may be meant as it stands.
  if (is_int(product_of(*old), 0) && std::ranges::none_of(written->dims, is_negative))
    return site.call;

  std::vector<Scalar> shape = written->dims.to_vector();
  std::optional<size_t> rest;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (is_int(shape[axis], 0) && axis < old->size()) shape[axis] = (*old)[axis];
    if (!is_negative(shape[axis])) continue;
    if (rest || !is_int(shape[axis], -1))
      site.fail("allows one size of -1 and no other negative size, but got ", written->dims);
    rest = axis;
  }
  if (rest) {
    const Scalar whole = product_of(*old);
    const Scalar others = product_of(without_entry(shape, *rest));
    if (is_int(others, 0) || as_int(floor_mod(whole, others)).value_or(0) != 0) {
      site.fail("cannot turn ", *old, " into ", written->dims, ": ", whole,
                " elements cannot be divided evenly by ", others);
    }
    shape[*rest] = Analyzer().simplify(floor_div(whole, others));
  }
  return call_op(*site.call->op, {site.arg(0), shape_expr(shape)});
}

StructInfo infer_reshape(const CallSite& site) {
  const StructInfo x = site.tensor(0);
  const std::optional<Scalars> shape = shape_operand(site, 1)->dims;
  if (!shape) return tensor_shaped_by(site, 1, x->dtype, x->vdevice);
  if (const auto old = sizes_of(x); old && !plainly_hold_as_many(*old, *shape) &&
                                    proves_different(site, product_of(*old), product_of(*shape))) {
    site.fail("cannot turn ", *old, " into ", *shape, ": they hold ", product_of(*old), " and ",
              product_of(*shape), " elements");
  }
  return with_shape(x, *shape);
}

void lower_reshape(Kernel& k) {
  k.name = "reshape";
  const Tensor x = k.input(0);
  k.output(reshape(k, x, k.result_shape()));
}

void reshape_gradient(Backward& b) { b.give(0, op("reshape", {b.grad, b.shape(0)})); }

StructInfo infer_flatten(const CallSite& site) {
  const StructInfo x = site.tensor(0);
  if (x->ndim == 0) return with_shape(x, {int_imm(1)});
  if (x->ndim == 1) return x;
  return x->dims ? with_shape(x, {product_of(*x->dims)}) : with_rank(x, 1);
}

StructInfo infer_batch_flatten(const CallSite& site) {
  const StructInfo x = site.tensor(0);
  if (has_rank(x) && x->ndim < 2)
    site.fail("needs a batch axis and at least one more, but got ", x);
  if (x->ndim == 2) return x;
  if (!x->dims) return with_rank(x, 2);
  return with_shape(x, {x->dims->front(), product_of(x->dims->slice(1, x->ndim))});
}

std::vector<size_t> new_axes(const CallSite& site, size_t rank) {
  const std::vector<int64_t> axes = site.attr("axis").to_ints();
  return checked_axes(site, axes, static_cast<int>(rank + axes.size()));
}

// `entries` with `filler` at each of `positions` in the result.
std::vector<Scalar> spread(Scalars entries, std::vector<size_t> positions, Scalar filler) {
  sort_by(positions);
  std::vector<Scalar> result = entries.to_vector();
  for (const size_t position : positions) result.insert(result.begin() + position, filler);
  return result;
}

StructInfo infer_expand_dims(const CallSite& site) {
  const StructInfo x = site.tensor(0);
  if (site.attr("axis").to_ints().empty()) return x;
  if (!has_rank(x)) return with_rank(x, unknown_rank);
  const std::vector<size_t> axes = new_axes(site, x->ndim);
  return x->dims ? with_shape(x, spread(*x->dims, axes, int_imm(1)))
                 : with_rank(x, x->ndim + static_cast<int>(axes.size()));
}

void lower_expand_dims(Kernel& k) {
  const Tensor x = k.input(0);
  const std::vector<size_t> axes = new_axes(k, x.rank());
  k.output(k.map("expand_dims", axes_over(k.result_shape(), "i"),
                 [&](const Index& i) { return x[entries_except(i, axes)]; }));
}

void expand_dims_gradient(Backward& b) { b.give(0, op("squeeze", {b.grad}, b.call->attrs)); }

void expand_dims_layout(LayoutSite& site) {
  std::vector<size_t> added =
      checked_axes(site, site.attr("axis").to_ints(), site.call->sinfo->ndim);
  sort_by(added);
  site.taken[0] = layouts::unpacked(site.held(0));
  site.result = site.taken[0]->with_axes(added);
}

// A symbolic size on a named axis is taken to be 1.
std::vector<size_t> squeezed_axes(const CallSite& site, Scalars shape) {
  const Attr& axis = site.attr("axis");
  std::vector<size_t> axes =
      axis.is_none() ? all_axes(shape.size()) : checked_axes(site, axis.to_ints(), shape.size());
  std::erase_if(axes, [&](size_t position) {
    if (as_int(shape[position]).value_or(1) == 1) return false;
    if (!axis.is_none())
      site.fail("can remove only an axis of size 1, but axis ", position, " of ", shape,
                " has size ", shape[position]);
    return true;
  });
  return axes;
}

StructInfo infer_squeeze(const CallSite& site) {
  const StructInfo x = site.tensor(0);
  const Attr& axis = site.attr("axis");
  if (!axis.is_none() && axis.to_ints().empty()) return x;
  const std::optional<Scalars> shape = sizes_of(x);
  if (!has_rank(x) || (axis.is_none() && !(shape && as_ints(*shape))))
    return with_rank(x, unknown_rank);
  if (!shape)
    return with_rank(
        x, x->ndim - static_cast<int>(checked_axes(site, axis.to_ints(), x->ndim).size()));

  const std::vector<Scalar> kept = entries_except(*shape, squeezed_axes(site, *shape));
  if (kept.size() == shape->size()) return x;
  return x->dims || kept.empty() ? with_shape(x, kept)
                                 : with_rank(x, static_cast<int>(kept.size()));
}

void lower_squeeze(Kernel& k) {
  const Tensor x = k.input(0);
  const std::vector<size_t> axes = squeezed_axes(k, x.shape());
  k.output(k.map("T_squeeze", axes_over(k.result_shape()),
                 [&](const Index& i) { return x[spread(i, axes, int_imm(0))]; }));
}

void squeeze_layout(LayoutSite& site) {
  const StructInfo x = site.tensor(0);
  if (!x->dims) return;
  const std::vector<size_t> axes = squeezed_axes(site, *x->dims);
  const Arrangement data = layouts::unpacked(site.held(0));
  site.taken[0] = data;
  site.result = data.without_axes(axes);
  site.set("axis", layouts::positions_of(axes, data));
}

}  // namespace

std::vector<Op> reshaping_ops() {
  return {
      {.name = "reshape",
       .summary = "The same elements, in the same order, in another shape.",
       .inputs = {"x", {"shape", Input::Form::Shape}},
       .infer = infer_reshape,
       .lower = lower_reshape,
       .gradient = reshape_gradient,
       .precision = Precision::Follow,
       .desugar = desugar_reshape},
      {.name = "flatten",
       .summary = "All the elements in one axis.",
       .inputs = {"x"},
       .infer = infer_flatten,
       .lower = lower_reshape,
       .precision = Precision::Follow},
      {.name = "nn.batch_flatten",
       .summary = "Joins all axes but the first into one.",
       .inputs = {"data"},
       .infer = infer_batch_flatten,
       .lower = lower_reshape,
       .precision = Precision::Follow},
      {.name = "expand_dims",
       .summary = "Inserts axes of size 1.",
       .inputs = {"x"},
       .attrs = {ints_attr("axis")},
       .infer = infer_expand_dims,
       .lower = lower_expand_dims,
       .gradient = expand_dims_gradient,
       .layout = expand_dims_layout,
       .precision = Precision::Follow},
      {.name = "squeeze",
       .summary = "Removes axes of size 1.",
       .inputs = {"x"},
       .attrs = {ints_attr("axis", none)},
       .infer = infer_squeeze,
       .lower = lower_squeeze,
       .layout = squeeze_layout,
       .precision = Precision::Follow},
  };
}

}  // namespace relax::ops
