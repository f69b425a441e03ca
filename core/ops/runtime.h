// Operators that the runtime carries out itself: shapes as values, printing, devices and memory.
#pragma once

#include "core/builder/op.h"

namespace relax::ops {

inline StructInfo gives_nothing(const CallSite& /*site*/) { return tuple_sinfo({}); }

std::vector<const Op*> runtime_ops();
std::vector<const Op*> memory_ops();

}  // namespace relax::ops
