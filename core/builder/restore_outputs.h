// Mends a function in which a pass has cut a dataflow block in two.
#pragma once

#include "core/ir/expr.h"

namespace relax {

// Makes an output of each dataflow variable that is used outside its block.
const Function* restore_outputs(const Function* function);

}  // namespace relax
