// The rules for ConvertLayout that several families share, and what the others are written with.
#pragma once

#include "core/builder/layout_site.h"

namespace relax::ops::layouts {

// Takes its operands as they were written.
void as_written(LayoutSite& site);
// Element by element.
void unary(LayoutSite& site);
// Follows its data, and renumbers its attribute `axis`.
void along_axis(LayoutSite& site);
// The same, for data and indices that have one rank.
void by_elements(LayoutSite& site);

// For an operator that cannot work on blocks.
Arrangement unpacked(const Arrangement& held);
// For `count` more axes in front, as broadcasting adds.
Arrangement widened(const Arrangement& arrangement, int count);
// Whether blocks divide the tensor's axes. TVM takes it on trust of an operand's symbolic size.
bool divides(const LayoutSite& site, const Arrangement& arrangement, StructInfo tensor,
             bool trusts_symbols = true);
// Where the axes `written` are stored, with the insides of their blocks.
std::vector<int64_t> positions_of(const std::vector<size_t>& written,
                                  const Arrangement& arrangement);

// Each brings the attribute `name` up to date: an axis, or a layout such as "NCHW".
void move_axis(LayoutSite& site, std::string_view name, const Arrangement& arrangement);
void rename(LayoutSite& site, std::string_view name, const Arrangement& arrangement);
// What gives `tensor`, whose layout is the attribute `name`, the layout `desired`. Where nothing
// does, the site's remark says why.
Arrangement toward(LayoutSite& site, std::string_view name, const std::string& desired,
                   StructInfo tensor);

}  // namespace relax::ops::layouts
