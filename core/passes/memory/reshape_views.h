// R.reshape gives a new tensor, but memory is planned, and the virtual machine runs, as if it gave a
// view. That is the same only while neither tensor is overwritten and the other then read.
#pragma once

#include "core/ir/module.h"

namespace relax::passes {

// Fails at a reshape where it is not. A function whose memory is planned has been checked before.
void check_reshapes_may_be_views(const Module& module);

}  // namespace relax::passes
