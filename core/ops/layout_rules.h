// The operators' rules for ConvertLayout, by kind. Each family's records choose from these.
#pragma once

#include "core/builder/op.h"

namespace relax::ops::layouts {

// Takes its operands as they were written.
void as_written(LayoutSite& site);

// Element by element.
void unary(LayoutSite& site);
void binary(LayoutSite& site);
void ternary(LayoutSite& site);

// Those whose attributes name axes.
void along_axis(LayoutSite& site);
void repeat(LayoutSite& site);
void tile(LayoutSite& site);
void reduction(LayoutSite& site);
void normalization(LayoutSite& site);
void expand_dims(LayoutSite& site);
void squeeze(LayoutSite& site);
void permute_dims(LayoutSite& site);
void concat(LayoutSite& site);
void stack(LayoutSite& site);
void split(LayoutSite& site);
void strided_slice(LayoutSite& site);
void by_elements(LayoutSite& site);
void scatter_nd(LayoutSite& site);

// Those whose attributes name layouts.
void convolution(LayoutSite& site);
void pooling(LayoutSite& site);
void resize(LayoutSite& site);

}  // namespace relax::ops::layouts
