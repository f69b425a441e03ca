// Which way of bracketing a product of three takes fewer multiplications.
#pragma once

#include "core/analysis/size_limits.h"

namespace relax::passes::algebra {

enum class Order : uint8_t { Undecided, LeftFirst, RightFirst };

// Of factors with these shapes. Undecided unless one order is cheaper for all sizes within `limits`.
Order cheaper_order(Scalars a, Scalars b, Scalars c, const SizeLimits& limits);

}  // namespace relax::passes::algebra
