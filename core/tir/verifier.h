#pragma once

#include "core/ir/expr.h"

namespace relax::tir {

// Fails, at the block, on the first rule of TIR that the function breaks: each variable and buffer is
// defined once and before its use, a block knows loops only through its axes, and an access has an
// integer for each dimension.
void verify(const PrimFunc& function);

}  // namespace relax::tir
