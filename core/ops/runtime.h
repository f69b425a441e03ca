// Operators that the runtime carries out itself: shapes as values, printing, and memory.
#pragma once

#include "core/builder/op.h"

namespace relax::ops {

std::vector<const Op*> runtime_ops();
std::vector<const Op*> memory_ops();

}  // namespace relax::ops
