#pragma once

#include "core/ir/expr.h"

namespace relax {

// The body of a function with plain loops in place of its threads, which computes what they would.
Stmt without_threads(Stmt body);

}  // namespace relax
