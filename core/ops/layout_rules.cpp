#include "core/ops/layout_rules.h"

#include "core/builder/layout_site.h"
#include "core/ops/inference.h"
#include "core/support/sorting.h"

namespace relax::ops::layouts {
namespace {

// For an operator that cannot work on blocks.
Arrangement unpacked(const Arrangement& held) {
  return held.has_blocks() ? Arrangement::as_written(held.rank()) : held;
}

// Whether blocks divide the tensor's axes. TVM takes it on trust of an operand's symbolic size.
bool divides(const LayoutSite& site, const Arrangement& arrangement, StructInfo tensor,
             bool trusts_symbols = true) {
  return std::ranges::all_of(arrangement.axes, [&](const StoredAxis& axis) {
    if (!axis.block) return true;
    if (!tensor->dims) return false;
    const Scalar size = (*tensor->dims)[axis.written];
    return (trusts_symbols && !as_int(size)) ||
           site.analyzer.proves(equal(floor_mod(size, axis.block), 0));
  });
}

bool divides_fields(const LayoutSite& site, const Arrangement& arrangement, StructInfo tuple) {
  return std::ranges::all_of(
      tuple->fields, [&](StructInfo field) { return divides(site, arrangement, field, false); });
}

void move_axis(LayoutSite& site, std::string_view name, const Arrangement& arrangement) {
  site.set(name, arrangement.position_of(site.attr(name).to_int()));
}

// Where the axes `written` are stored, with the insides of their blocks.
std::vector<int64_t> positions_of(const std::vector<size_t>& written,
                                  const Arrangement& arrangement) {
  std::vector<int64_t> positions;
  for (size_t i = 0; i < arrangement.axes.size(); ++i) {
    if (contains(written, static_cast<size_t>(arrangement.axes[i].written))) positions.push_back(i);
  }
  return positions;
}

// For `count` more axes in front, as broadcasting adds.
Arrangement widened(const Arrangement& arrangement, int count) {
  return arrangement.with_axes(all_axes(count));
}

void rename(LayoutSite& site, std::string_view name, const Arrangement& arrangement) {
  site.set(name, Name(arrangement.applied_to(site.attr(name).to_string())));
}

// What gives `tensor`, whose layout is the attribute `name`, the layout `desired`. Where nothing
// does, the site's remark says why.
Arrangement toward(LayoutSite& site, std::string_view name, const std::string& desired,
                   StructInfo tensor) {
  const Name written = site.attr(name).to_string();
  const auto arrangement = Arrangement::between(written, desired);
  if (arrangement && divides(site, *arrangement, tensor, tensor != site.call->sinfo))
    return *arrangement;
  if (written != desired && site.remark.empty()) {
    site.remark = arrangement ? cat("the blocks of ", desired, " do not divide ", tensor)
                              : cat(desired, " is no rearrangement of its ", name, ", ", written);
  }
  return Arrangement::as_written(tensor->ndim);
}

}  // namespace

void as_written(LayoutSite& /*site*/) {}

void unary(LayoutSite& site) { site.use(site.held(0)); }

void binary(LayoutSite& site) {
  if (!site.arg(0)->sinfo->is_tensor() || !site.arg(1)->sinfo->is_tensor()) return;
  const Arrangement& left = site.held(0);
  const Arrangement& right = site.held(1);
  if (left.rank() == 0 || right.rank() == 0) {
    site.taken = {left, right};
    site.result = left.rank() == 0 ? right : left;
  } else if (left.rank() == right.rank()) {
    const Arrangement& chosen = right.has_blocks() && !left.has_blocks() ? right : left;
    const auto fits = [&](size_t i) {
      return site.held(i) == chosen || divides(site, chosen, site.tensor(i));
    };
    if (fits(0) && fits(1)) site.use(chosen, {0, 1});
  } else {
    // The operand with fewer axes decides, as it has to line up with the other's last ones.
    const size_t shorter = left.rank() < right.rank() ? 0 : 1;
    const Arrangement chosen = unpacked(site.held(shorter));
    site.use(widened(chosen, std::abs(left.rank() - right.rank())), {1 - shorter});
    site.taken[shorter] = chosen;
  }
}

void ternary(LayoutSite& site) {
  const Arrangement& chosen = site.held(site.held(1) == site.held(2) ? 1 : 0);
  if (divides(site, chosen, site.tensor(0))) site.use(chosen, {0, 1, 2});
}

void along_axis(LayoutSite& site) {
  site.use(unpacked(site.held(0)));
  move_axis(site, "axis", *site.result);
}

void repeat(LayoutSite& site) {
  if (!site.attr("axis").is_none()) return along_axis(site);
  site.taken[0] = unpacked(site.held(0));
  if (site.taken[0]->axes != Arrangement::as_written(site.held(0).rank()).axes)
    site.warning = "flattens its data in the new layout";
}

void tile(LayoutSite& site) {
  const Arrangement data = unpacked(site.held(0));
  const int rank = site.call->sinfo->ndim;
  std::vector<int64_t> repeats = site.attr("repeats").to_ints();
  repeats.insert(repeats.begin(), rank - repeats.size(), 1);
  site.taken[0] = data;
  site.result = widened(data, rank - data.rank());
  site.set("repeats",
           map_each(site.result->axes, [&](StoredAxis axis) { return repeats[axis.written]; }));
}

void reduction(LayoutSite& site) {
  const Arrangement& data = site.held(0);
  const std::vector<size_t> axes = reduced_axes(site, data.rank());
  site.use(data);
  site.set("axis", positions_of(axes, data));
  if (!site.attr("keepdims").to_bool()) site.result = data.without_axes(axes);
}

void normalization(LayoutSite& site) {
  const bool is_batch_norm = site.attrs.has("axis");
  std::vector<int64_t> axes = is_batch_norm ? std::vector<int64_t>() : site.attr("axes").to_ints();
  // Scales and shifts have no blocks, so the axes that they span cannot have any.
  const bool keeps_blocks =
      !is_batch_norm && !site.attrs.has("channel_axis") &&
      std::ranges::all_of(axes, [&](int64_t axis) { return site.held(0).block_of(axis) == 1; });
  const Arrangement data = keeps_blocks ? site.held(0) : unpacked(site.held(0));
  site.use(data);
  site.arranged_results = 1;
  if (is_batch_norm) return move_axis(site, "axis", data);
  for (int64_t& axis : axes) axis = data.position_of(axis);
  site.set("axes", axes);
  if (site.attrs.has("channel_axis")) move_axis(site, "channel_axis", data);
}

void expand_dims(LayoutSite& site) {
  std::vector<size_t> added =
      checked_axes(site, site.attr("axis").to_ints(), site.call->sinfo->ndim);
  sort_by(added);
  site.taken[0] = unpacked(site.held(0));
  site.result = site.taken[0]->with_axes(added);
}

void squeeze(LayoutSite& site) {
  const StructInfo x = site.tensor(0);
  if (!x->dims) return;
  std::vector<size_t> axes = site.attr("axis").is_none()
                                 ? all_axes(x->ndim)
                                 : checked_axes(site, site.attr("axis").to_ints(), x->ndim);
  std::erase_if(axes, [&](size_t axis) { return as_int((*x->dims)[axis]).value_or(1) != 1; });
  const Arrangement data = unpacked(site.held(0));
  site.taken[0] = data;
  site.result = data.without_axes(axes);
  site.set("axis", positions_of(axes, data));
}

void permute_dims(LayoutSite& site) {
  const Arrangement data = unpacked(site.held(0));
  std::vector<int64_t> axes;
  for (int64_t axis = data.rank(); axis-- > 0;) axes.push_back(axis);
  if (!site.attr("axes").is_none()) axes = site.attr("axes").to_ints();
  site.taken[0] = data;
  site.set("axes", map_each(axes, [&](int64_t axis) { return data.position_of(axis); }));
}

void concat(LayoutSite& site) {
  if (site.attr("axis").is_none()) return;
  const std::vector<Arrangement>& parts = site.held_by_field[0];
  const bool has_blocks = std::ranges::any_of(parts, &Arrangement::has_blocks);
  const bool are_alike = std::ranges::count(parts, parts[0]) == std::ssize(parts);
  const bool follows =
      !has_blocks || (are_alike && divides_fields(site, parts[0], site.arg(0)->sinfo));
  site.use(follows ? parts[0] : Arrangement::as_written(parts[0].rank()));
  move_axis(site, "axis", *site.result);
}

void stack(LayoutSite& site) {
  const size_t axis = site.attr("axis").is_none() ? 0 : axis_attr(site, site.call->sinfo->ndim);
  site.taken[0] = unpacked(site.held(0));
  site.result = site.taken[0]->with_axes({axis});
}

void split(LayoutSite& site) {
  const Arrangement& held = site.held(0);
  const StructInfo pieces = site.call->sinfo;
  const bool follows =
      pieces->is_tuple() ? divides_fields(site, held, pieces) : divides(site, held, pieces, false);
  const Arrangement data = follows ? held : unpacked(held);
  site.use(data);
  move_axis(site, "axis", data);
  const Attr& cuts = site.attr("indices_or_sections");
  const int64_t block = data.block_of(site.attr("axis").to_int());
  if (block == 1 || !cuts.as<List<Attr>>()) return;
  site.set("indices_or_sections", map_each(cuts.to_ints(), [&](int64_t at) { return at / block; }));
}

void strided_slice(LayoutSite& site) {
  const Arrangement data = unpacked(site.held(0));
  std::vector<Expr> axes;
  for (const StructInfo axis : site.arg(1)->sinfo->fields) {
    if (!axis->value || !as_int(axis->value)) return;
    axes.push_back(prim_value(int_imm(data.position_of(*as_int(axis->value)))));
  }
  site.use(data);
  site.new_axes = tuple_expr(axes);
}

void by_elements(LayoutSite& site) {
  const Arrangement data = unpacked(site.held(site.held(0).is_as_written() ? 1 : 0));
  site.use(data);
  std::ranges::fill(site.taken, data);
  move_axis(site, "axis", data);
}

void scatter_nd(LayoutSite& site) {
  const Arrangement data = unpacked(site.held(0));
  const StructInfo indices = site.tensor(1);
  if (site.held(2).rank() != data.rank() || !indices->dims) return;
  // The axes that the indices stand for have to stay where they are.
  const int64_t indexed = as_int(indices->dims->back()).value_or(data.rank());
  for (int64_t axis = 0; axis < indexed; ++axis) {
    if (data.position_of(axis) != axis) return;
  }
  site.use(data, {0, 2});
}

void convolution(LayoutSite& site) {
  Arrangement data = unpacked(site.held(0));
  Arrangement weight = unpacked(site.held(1));
  Arrangement result = data;
  if (const auto* desired = site.desired()) {
    if (desired->size() < 2)
      site.fail(R"(needs desired layouts for its data and its weight, such as ["NHWC", "OHWI"])");
    data = toward(site, "data_layout", (*desired)[0], site.tensor(0));
    weight = toward(site, "kernel_layout", (*desired)[1], site.tensor(1));
    result = toward(site, "out_layout", (*desired)[desired->size() > 2 ? 2 : 0], site.call->sinfo);
    if (!site.remark.empty()) return;
  }
  site.taken = {data, weight};
  site.result = result;
  rename(site, "data_layout", data);
  rename(site, "kernel_layout", weight);
  rename(site, "out_layout", result);
}

void pooling(LayoutSite& site) {
  const Name layout = site.attr("layout").to_string();
  const bool keeps_blocks =
      layout == site.attr("out_layout").to_string() &&
      std::ranges::all_of(site.held(0).axes, [&](StoredAxis axis) {
        return !axis.block || layout[axis.written] == 'N' || layout[axis.written] == 'C';
      });
  site.use(keeps_blocks ? site.held(0) : unpacked(site.held(0)));
  rename(site, "layout", *site.result);
  rename(site, "out_layout", *site.result);
}

void resize(LayoutSite& site) {
  const auto* desired = site.desired();
  if (desired && desired->empty()) site.fail(R"(needs a desired layout, such as ["NHWC"])");
  site.use(desired ? toward(site, "layout", desired->front(), site.tensor(0))
                   : unpacked(site.held(0)));
  rename(site, "layout", *site.result);
}

}  // namespace relax::ops::layouts
