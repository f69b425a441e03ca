#pragma once

#include "core/builder/formula.h"

namespace relax {

// The loops and the block that compute `stage`, without its reads and writes.
Stmt loop_nest(const Stage& stage, Name block_name, Origins origins);

}  // namespace relax
