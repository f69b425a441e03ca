#pragma once

#include "core/ir/expr.h"

namespace relax {

// The same kernel body without vectors, T.launch_thread, T.Let and loop steps, which the compiler
// then need not know. Fails where threads could see each other's work.
Stmt plain_kernel(const PrimFunc* kernel);

}  // namespace relax
