#pragma once

#include "core/builder/formula.h"

namespace relax {

// The loops and the block that compute `stage`, without its reads and writes.
Stmt loop_nest(const Stage& stage, Name block_name, Origins origins);

// Whether some of the reduced axes have an extent that depends on the position, while another has
// several steps that do not. TVM loops over that one outside the block that starts the reduction.
bool restarts_in_tvm(const Axes& spatial, const Axes& reduced);

}  // namespace relax
