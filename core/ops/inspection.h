// Operators that read a tensor's description at run time, as `x.shape[0]` and `x.ndim` do.
#pragma once

#include "core/builder/op.h"

namespace relax::ops {

std::vector<const Op*> inspection_ops();

// DLPack's number for the kind of `dtype`, which must be known.
int64_t dlpack_code(DType dtype);

}  // namespace relax::ops
