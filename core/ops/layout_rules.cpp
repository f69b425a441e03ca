#include "core/ops/layout_rules.h"

#include "core/ops/shapes.h"

namespace relax::ops::layouts {

Arrangement unpacked(const Arrangement& held) {
  return held.has_blocks() ? Arrangement::as_written(held.rank()) : held;
}

bool divides(const LayoutSite& site, const Arrangement& arrangement, StructInfo tensor,
             bool trusts_symbols) {
  return std::ranges::all_of(arrangement.axes, [&](const StoredAxis& axis) {
    if (!axis.block) return true;
    if (!tensor->dims) return false;
    const Scalar size = (*tensor->dims)[axis.written];
    return (trusts_symbols && !as_int(size)) ||
           site.analyzer.proves(equal(floor_mod(size, axis.block), 0));
  });
}

void move_axis(LayoutSite& site, std::string_view name, const Arrangement& arrangement) {
  site.set(name, arrangement.position_of(site.attr(name).to_int()));
}

std::vector<int64_t> positions_of(const std::vector<size_t>& written,
                                  const Arrangement& arrangement) {
  std::vector<int64_t> positions;
  for (size_t i = 0; i < arrangement.axes.size(); ++i) {
    if (contains(written, static_cast<size_t>(arrangement.axes[i].written))) positions.push_back(i);
  }
  return positions;
}

Arrangement widened(const Arrangement& arrangement, int count) {
  return arrangement.with_axes(all_axes(count));
}

void rename(LayoutSite& site, std::string_view name, const Arrangement& arrangement) {
  site.set(name, Name(arrangement.applied_to(site.attr(name).to_string())));
}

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

void as_written(LayoutSite& /*site*/) {}

void unary(LayoutSite& site) { site.use(site.held(0)); }

void along_axis(LayoutSite& site) {
  site.use(unpacked(site.held(0)));
  move_axis(site, "axis", *site.result);
}

void by_elements(LayoutSite& site) {
  const Arrangement data = unpacked(site.held(site.held(0).is_as_written() ? 1 : 0));
  site.use(data);
  std::ranges::fill(site.taken, data);
  move_axis(site, "axis", data);
}

}  // namespace relax::ops::layouts
