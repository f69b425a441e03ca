#pragma once

#include "core/library/te/graph.h"

namespace relax::library::te {

// The loops that compute the tensors among `given` from the placeholders among them. A parameter
// is a Tensor or a variable. With an `index_dtype`, all sizes and indices are converted to that.
// The blocks also come from `origins`, and each way in which TVM's function is wrong becomes a note.
const PrimFunc* create_prim_func(Host& host, const Values& given, DType index_dtype, Attrs attrs,
                                 Origins origins);

}  // namespace relax::library::te
