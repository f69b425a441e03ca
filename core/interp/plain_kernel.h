#pragma once

#include "core/ir/expr.h"

namespace relax {

// The same kernel body without vectors, threads, T.Let and loop steps, which the compiler
// then need not know.
Stmt plain_kernel(const PrimFunc* kernel);

}  // namespace relax
