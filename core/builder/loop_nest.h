#pragma once

#include "core/builder/formula.h"

namespace relax {

// The loops and the block that compute `stage`, without its reads and writes.
// It counts in `index_dtype` or, where that is void, in whatever the formula was written in.
Stmt loop_nest(const Stage& stage, Name block_name, Origins origins,
               DType index_dtype = dtypes::int64);

// `value` with `variables` replaced, and with the indices in it counted in `dtype`.
Scalar with_indices_in(DType dtype, Scalar value, const ScalarMap& variables);
// The same for what is itself an index or a size.
Scalar as_index_in(DType dtype, Scalar index, const ScalarMap& variables);

// Whether some of the reduced axes have an extent that depends on the position, while another has
// several steps that do not. TVM loops over that one outside the block that starts the reduction.
bool restarts_in_tvm(const Axes& spatial, const Axes& reduced);

}  // namespace relax
