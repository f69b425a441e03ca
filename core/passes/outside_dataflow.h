// For a pass that works in dataflow blocks only.
#pragma once

#include "core/passes/pass.h"

namespace relax::passes {

// Says so at the first call elsewhere of an operator that `matters`.
void remark_if_outside_dataflow(const Module& module, PassContext& context,
                                FunctionRef<bool(const Op&)> matters);

}  // namespace relax::passes
