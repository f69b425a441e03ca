// Scalable vectors, as in float32xvscalex4: their length is a multiple of T.vscale(), which the
// processor decides.
#pragma once

#include "core/ir/dtype.h"

namespace relax {

// Set in a dtype's `lanes`, whose other bits are then the multiple.
inline constexpr int scalable_lanes = 0x8000;

inline bool is_scalable(DType dtype) { return dtype.lanes >= scalable_lanes; }

}  // namespace relax
