#pragma once

#include "core/ir/tir.h"

namespace relax {

// Fills in the reads and writes of every block under `body` that lacks them.
Stmt infer_regions(Stmt body);

}  // namespace relax
