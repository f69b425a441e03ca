#pragma once

#include "core/ir/scalar.h"

namespace relax {

// The formula that stands for an intrinsic with no instruction of its own, or else null.
Scalar lower_intrinsic(Scalar call);

}  // namespace relax
