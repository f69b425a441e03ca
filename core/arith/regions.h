#pragma once

#include "core/ir/expr.h"

namespace relax {

// Fills in the reads and writes of every block in a kernel's `body` that lacks them. Fails where
// such a block hands a buffer's memory to a call, since nothing says what the call does with it.
Stmt infer_regions(Stmt body, List<KernelParam> params = {});

}  // namespace relax
