// Telling a kernel that only gives a tensor another shape.
#pragma once

#include "core/ir/expr.h"

namespace relax {

// Whether all that `kernel` does is to copy its first buffer to its last, in the same order.
bool copies_in_order(const PrimFunc* kernel);

}  // namespace relax
