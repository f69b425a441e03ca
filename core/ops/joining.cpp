// Operators that put tensors together or take them apart.
#include <algorithm>
#include <ranges>

#include "core/ir/choice_chain.h"
#include "core/ops/attributes.h"
#include "core/ops/gradient_terms.h"
#include "core/ops/inference.h"
#include "core/ops/layout_rules.h"
#include "core/ops/stages.h"
#include "core/ops/tensor_ops.h"
#include "core/support/limits.h"

namespace relax::ops {
namespace {

// The dtype, device and rank that all of `parts` share, as far as these are known.
StructInfo shared_type(const CallSite& site, List<StructInfo> parts, int ndim = unknown_rank) {
  StructInfo with_known_dtype = parts[0];
  Name vdevice;
  bool knows_dtype = true;
  bool knows_vdevice = true;
  for (const StructInfo part : parts) {
    if (with_known_dtype->dtype.is_void()) with_known_dtype = part;
    knows_dtype &= !common_dtype(site, with_known_dtype, part).is_void();
    if (has_rank(part) && ndim != unknown_rank && part->ndim != ndim) {
      site.fail("needs tensors of one rank, but got ", part, " after one of rank ", ndim);
    }
    ndim = std::max(ndim, part->ndim);
    if (vdevice.empty()) vdevice = part->vdevice;
    knows_vdevice &= part->vdevice.empty() || part->vdevice == vdevice;
  }
  return tensor_sinfo_of_rank(ndim, knows_dtype ? with_known_dtype->dtype : dtypes::unknown,
                              knows_vdevice ? vdevice : Name());
}

// Whether the shapes of `parts` are known to agree on every axis but `free_axis`. Fails where they
// cannot.
bool shapes_agree(const CallSite& site, List<StructInfo> parts, std::optional<size_t> free_axis) {
  bool agree = true;
  std::optional<Scalars> first;
  for (const StructInfo part : parts) {
    const std::optional<Scalars> shape = sizes_of(part);
    agree &= part->dims.has_value();
    if (!first) first = shape;
    for (size_t axis = 0; shape && axis < shape->size(); ++axis) {
      if (axis == free_axis || site.analyzer.proves_equal((*first)[axis], (*shape)[axis])) continue;
      if (proves_different(site, (*first)[axis], (*shape)[axis])) {
        site.fail("cannot join ", *first, " and ", *shape, ": they must be equal on axis ", axis,
                  ", but have ", (*first)[axis], " and ", (*shape)[axis]);
      }
      agree = false;
    }
  }
  return agree;
}

int64_t joining_axis(const CallSite& site) {
  return site.attr("axis").is_none() ? 0 : site.attr("axis").to_int();
}

StructInfo infer_concat(const CallSite& site) {
  const List<StructInfo> parts = tensor_tuple(site, 0);
  const StructInfo shared =
      shared_type(site, parts, site.attr("axis").is_none() ? 1 : unknown_rank);
  if (!has_rank(shared)) return parts.size() == 1 ? parts[0] : shared;
  const size_t axis = checked_axis(site, joining_axis(site), shared->ndim);
  if (parts.size() == 1) return parts[0];
  if (!shapes_agree(site, parts, axis)) return shared;

  const Scalar first = (*parts[0]->dims)[axis];
  Scalar total = int_imm(0);
  if (std::ranges::all_of(parts,
                          [&](StructInfo part) { return same((*part->dims)[axis], first); })) {
    total = first * parts.size();
  } else {
    for (const StructInfo part : parts) total = total + (*part->dims)[axis];
  }
  return with_shape(shared, with_entry(*parts[0]->dims, axis, total));
}

// An element of one of the joined tensors, and what says that it comes from this or a later one.
struct Source {
  Scalar condition;
  Scalar element;
};

// The element of the last source whose condition holds, or else of the first.
Scalar chosen_from(const std::vector<Source>& sources) {
  // The simplifier sees through nested choices, so they are nested where that fits.
  if (sources.size() <= limits::nesting * 3 / 4) {
    Scalar value = sources[0].element;
    for (const Source& source : sources | std::views::drop(1))
      value = if_then_else(source.condition, source.element, value);
    return value;
  }
  std::vector<Scalar> operands;
  for (size_t i = sources.size(); --i > 0;)
    operands.insert(operands.end(), {sources[i].condition, sources[i].element});
  operands.push_back(sources[0].element);
  return intrinsic(intrinsics::choice_chain, operands.back()->dtype, operands);
}

void lower_concat(Kernel& k) {
  k.name = "concatenate";
  const std::vector<Tensor> parts = k.inputs(0);
  const size_t axis = checked_axis(k, joining_axis(k), parts[0].rank());
  Scalar total = int_imm(0);
  // A sum stays as it is written while it can, since that decides the order of its terms.
  const auto shallow = [&](Scalar sum) {
    return sum->depth < limits::nesting / 2 ? sum : k.analyzer.simplify(sum);
  };
  for (const Tensor& part : parts) total = shallow(total + part.shape()[axis]);
  const Scalars shape = with_entry(parts[0].shape(), axis, k.analyzer.simplify(total));
  k.output(k.map("T_concat", axes_over(shape), [&](Index i) {
    std::vector<Source> sources;
    for (const Tensor& part : parts) {
      // Each is simplified by itself, since all together may be too large for that.
      const Scalar condition = k.analyzer.simplify(i[axis] >= 0);
      const bool follows_empty = sources.size() > 1 && same(sources.back().condition, condition);
      if (follows_empty) sources.pop_back();
      sources.push_back({condition, k.analyzer.simplify(part[i])});
      i[axis] = shallow(i[axis] - part.shape()[axis]);
    }
    return chosen_from(sources);
  }));
}

void concat_gradient(Backward& b) {
  if (b.attr("axis").is_none()) b.fail("without an axis has no gradient; give axis=0");
  const List<StructInfo> parts = b.arg(0)->sinfo->fields;
  if (parts.size() == 1) return b.give(0, tuple_expr({b.grad}));
  std::vector<Scalar> edges{int_imm(0)};
  for (const StructInfo part : parts) {
    if (!part->dims) b.fail("has a gradient only where shapes are known, but got ", part);
    edges.push_back(edges.back() + (*part->dims)[axis_attr(b, part->ndim)]);
  }
  if (const auto cuts = as_ints(Scalars(edges).slice(1, parts.size()))) {
    return b.give(
        0, op("split", {b.grad}, {{"indices_or_sections", *cuts}, {"axis", b.attr("axis")}}));
  }
  // R.split cannot cut at a symbolic place.
  const Scalar axis = int_imm(axis_attr(b, parts[0]->ndim));
  std::vector<Expr> pieces(parts.size());
  for (size_t i = 0; i < parts.size(); ++i)
    pieces[i] = sliced(b.grad, {axis}, {edges[i]}, {edges[i + 1]}, true);
  b.give(0, tuple_expr(pieces));
}

bool divides_fields(const LayoutSite& site, const Arrangement& arrangement, StructInfo tuple) {
  return std::ranges::all_of(tuple->fields, [&](StructInfo field) {
    return layouts::divides(site, arrangement, field, false);
  });
}

void concat_layout(LayoutSite& site) {
  if (site.attr("axis").is_none()) return;
  const std::vector<Arrangement>& parts = site.held_by_field[0];
  const bool has_blocks = std::ranges::any_of(parts, &Arrangement::has_blocks);
  const bool are_alike = std::ranges::count(parts, parts[0]) == std::ssize(parts);
  const bool follows =
      !has_blocks || (are_alike && divides_fields(site, parts[0], site.arg(0)->sinfo));
  site.use(follows ? parts[0] : Arrangement::as_written(parts[0].rank()));
  layouts::move_axis(site, "axis", *site.result);
}

StructInfo infer_stack(const CallSite& site) {
  const List<StructInfo> parts = tensor_tuple(site, 0);
  const StructInfo shared = shared_type(site, parts);
  if (!has_rank(shared)) return shared;
  const size_t axis = checked_axis(site, joining_axis(site), shared->ndim + 1);
  if (!shapes_agree(site, parts, std::nullopt)) return with_rank(shared, shared->ndim + 1);
  return with_shape(
      shared, with_inserted(*parts[0]->dims, axis, int_imm(static_cast<int64_t>(parts.size()))));
}

void lower_stack(Kernel& k) {
  const std::vector<Tensor> parts = k.inputs(0);
  const size_t axis = checked_axis(k, joining_axis(k), parts[0].rank() + 1);
  k.output(k.map("T_stack", axes_over(k.result_shape()), [&](const Index& i) {
    const Index position = without_entry(i, axis);
    std::vector<Source> sources;
    sources.reserve(parts.size());
    for (const Tensor& part : parts)
      sources.push_back({equal(i[axis], sources.size()), part[position]});
    return chosen_from(sources);
  }));
}

void stack_layout(LayoutSite& site) {
  const size_t axis = site.attr("axis").is_none() ? 0 : axis_attr(site, site.call->sinfo->ndim);
  site.taken[0] = layouts::unpacked(site.held(0));
  site.result = site.taken[0]->with_axes({axis});
}

Attrs canonicalize_split(Attrs attrs) {
  const Attr& cuts = attrs.at("indices_or_sections");
  if (cuts.as<List<Attr>>()) return attrs.with("indices_or_sections", cuts.to_ints());
  if (cuts.to_int() < 1 || cuts.to_int() > limits::split_sections) {
    fail("R.split needs from 1 to ", limits::split_sections,
         " sections, or a list of positions, but got ", cuts.to_int());
  }
  return attrs.with("indices_or_sections", cuts.to_int());
}

bool splits_evenly(const CallSite& site) {
  return !site.attr("indices_or_sections").as<List<Attr>>();
}

// Where each piece of an axis of `size` begins, and then where the last ends.
std::vector<Scalar> piece_bounds(const CallSite& site, Scalar size) {
  const std::vector<int64_t> cuts = site.attr("indices_or_sections").to_ints();
  std::vector<Scalar> bounds{int_imm(0)};
  if (splits_evenly(site)) {
    for (int64_t piece = 1; piece < cuts[0]; ++piece)
      bounds.push_back(floor_div(size + cuts[0] - 1, cuts[0]) * piece);
  } else {
    for (const int64_t cut : cuts) bounds.push_back(int_imm(cut));
  }
  bounds.push_back(size);
  return bounds;
}

StructInfo infer_split(const CallSite& site) {
  const StructInfo x = site.tensor(0);
  const size_t axis = has_rank(x) ? axis_attr(site, x->ndim) : 0;
  const Scalar size = x->dims ? (*x->dims)[axis] : int_imm(0);
  const std::vector<Scalar> bounds = piece_bounds(site, size);
  if (bounds.size() == 2) return x;
  if (!x->dims) return tuple_sinfo(std::vector(bounds.size() - 1, with_rank(x, x->ndim)));

  const auto clamped = [&](Scalar bound) { return minimum(maximum(bound, 0), size); };
  std::vector<StructInfo> pieces;
  for (size_t piece = 1; piece < bounds.size(); ++piece) {
    const Scalar even = piece + 1 < bounds.size() ? bounds[1] : size - bounds[piece - 1];
    const Scalar length = splits_evenly(site)
                              ? even
                              : maximum(clamped(bounds[piece]) - clamped(bounds[piece - 1]), 0);
    pieces.push_back(with_shape(x, with_entry(*x->dims, axis, site.analyzer.simplify(length))));
  }
  return tuple_sinfo(pieces);
}

void lower_split(Kernel& k) {
  const Tensor x = k.input(0);
  const size_t axis = axis_attr(k, x.rank());
  std::vector<Scalar> bounds = piece_bounds(k, x.shape()[axis]);
  const auto is_inner_cut = [](Scalar bound) { return as_int(bound).value_or(0) > 0; };
  const bool may_cut_outside =
      !splits_evenly(k) && !as_int(bounds.back()) && std::ranges::any_of(bounds, is_inner_cut);
  if (may_cut_outside)
    k.tvm_differs("reads out of bounds where a symbolic size is less than a position to cut at");
  // A position outside the axis cuts at its end, as inference has it.
  for (Scalar& bound : bounds) {
    if (as_int(bound))
      bound = maximum(as_int(bounds.back()) ? minimum(bound, bounds.back()) : bound, 0);
  }
  for (size_t piece = 1; piece < bounds.size(); ++piece) {
    const Scalar begin = bounds[piece - 1];
    const Scalar length = bounds[piece] - begin;
    const Scalars shape =
        may_cut_outside
            ? k.sizes(*k.call->sinfo->fields[piece - 1]->dims)
            : Scalars(with_entry(x.shape(), axis, as_int(length) ? maximum(length, 0) : length));
    k.output(k.map(splits_evenly(k) ? "T_split_sections" : "T_split", axes_over(shape),
                   [&](const Index& i) { return x[with_entry(i, axis, i[axis] + begin)]; }));
  }
}

void split_gradient(Backward& b) {
  if (!b.call->sinfo->is_tuple()) return b.give(0, b.grad);
  const auto cuts = map_each(b.attr("indices_or_sections").to_ints(),
                             [](int64_t cut) { return std::max<int64_t>(cut, 0); });
  if (std::ranges::is_sorted(cuts))
    return b.give(0, op("concat", {b.grad}, {{"axis", b.attr("axis")}}));

  b.tvm_differs(0, "joins pieces end to end where they overlap");
  const Expr zeros = op("zeros_like", {b.arg(0)});
  const Scalar size = b.sizes(0)[axis_attr(b, b.tensor(0)->ndim)];
  Expr sum = nullptr;
  for (size_t piece = 0; piece <= cuts.size(); ++piece) {
    const Expr begin = prim_value(int_imm(piece == 0 ? 0 : cuts[piece - 1]));
    const Expr end = prim_value(piece == cuts.size() ? size : int_imm(cuts[piece]));
    const Term placed =
        op("slice_scatter", {zeros, tuple_item(b.grad, piece), begin, end, prim_value(int_imm(1))},
           {{"axis", b.attr("axis")}});
    sum = sum ? Term(sum) + placed : placed;
  }
  b.give(0, sum);
}

void split_layout(LayoutSite& site) {
  const Arrangement& held = site.held(0);
  const StructInfo pieces = site.call->sinfo;
  const bool follows = pieces->is_tuple() ? divides_fields(site, held, pieces)
                                          : layouts::divides(site, held, pieces, false);
  const Arrangement data = follows ? held : layouts::unpacked(held);
  site.use(data);
  layouts::move_axis(site, "axis", data);
  const Attr& cuts = site.attr("indices_or_sections");
  const int64_t block = data.block_of(site.attr("axis").to_int());
  if (block == 1 || !cuts.as<List<Attr>>()) return;
  site.fault = "cuts a packed R.split at positions that count elements, and not blocks";
  site.set("indices_or_sections", map_each(cuts.to_ints(), [&](int64_t at) { return at / block; }));
}

// Which axis of the grid a vector runs along. "xy" exchanges the first two.
size_t grid_axis(const CallSite& site, size_t vector, size_t count) {
  return choice_attr(site, "indexing", {"ij", "xy"}) == "xy" && vector < 2 && count > 1 ? 1 - vector
                                                                                        : vector;
}

StructInfo infer_meshgrid(const CallSite& site) {
  const List<StructInfo> vectors = tensor_tuple(site, 0);
  const StructInfo shared = shared_type(site, vectors, 1);
  const auto sizes = map_each(all_axes(vectors.size()), [&](size_t axis) {
    const StructInfo vector = vectors[grid_axis(site, axis, vectors.size())];
    return vector->dims ? vector->dims->front() : Scalar();
  });
  const StructInfo grid = contains(sizes, Scalar())
                              ? with_rank(shared, static_cast<int>(sizes.size()))
                              : with_shape(shared, sizes);
  return tuple_sinfo(std::vector(vectors.size(), grid));
}

std::string meshgrid_in_tvm(const CallSite& site) {
  const std::optional<Scalars> shape = infer_meshgrid(site)->fields[0]->dims;
  if (!shape || grid_axis(site, 0, shape->size()) == 0 ||
      site.analyzer.proves_equal((*shape)[0], (*shape)[1]))
    return {};
  return "keeps the order of the first two sizes, which \"xy\" exchanges";
}

void lower_meshgrid(Kernel& k) {
  const std::vector<Tensor> vectors = k.inputs(0);
  if (vectors.size() == 1)
    k.tvm_differs("gives a tensor where the call's type says a tuple of one");
  std::vector<Scalar> shape(vectors.size());
  for (size_t n = 0; n < vectors.size(); ++n)
    shape[grid_axis(k, n, vectors.size())] = vectors[n].shape()[0];
  for (size_t n = 0; n < vectors.size(); ++n) {
    k.output(k.map("T_meshgrid", axes_over(shape), [&](const Index& i) {
      return vectors[n][{i[grid_axis(k, n, vectors.size())]}];
    }));
  }
}

}  // namespace

std::vector<Op> joining_ops() {
  return {
      {.name = "concat",
       .summary = "Joins tensors end to end along an axis.",
       .inputs = {"tensors"},
       .attrs = {or_none(int_attr("axis", 0))},
       .infer = infer_concat,
       .lower = lower_concat,
       .gradient = concat_gradient,
       .layout = concat_layout,
       .precision = Precision::Follow},
      {.name = "stack",
       .summary = "Joins tensors of one shape along a new axis.",
       .inputs = {"tensors"},
       .attrs = {or_none(int_attr("axis", 0))},
       .infer = infer_stack,
       .lower = lower_stack,
       .layout = stack_layout,
       .precision = Precision::Follow},
      {.name = "split",
       .summary = "Cuts a tensor into equal sections, or at given positions.",
       .inputs = {"x"},
       .attrs = {{"indices_or_sections", AttrSpec::Type::Any}, int_attr("axis", 0)},
       .canonicalize = canonicalize_split,
       .infer = infer_split,
       .lower = lower_split,
       .gradient = split_gradient,
       .layout = split_layout,
       .precision = Precision::Follow},
      {.name = "meshgrid",
       .summary = "Repeats each of some vectors over the grid that they span.",
       .inputs = {"tensors"},
       .attrs = {string_attr("indexing", "ij")},
       .infer = infer_meshgrid,
       .tvm_infers = meshgrid_in_tvm,
       .lower = lower_meshgrid,
       .precision = Precision::Follow},
  };
}

}  // namespace relax::ops
