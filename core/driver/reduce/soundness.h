// A cut must not bring in a fault of its own, or the reducer would go on to keep that one.
#pragma once

#include "core/driver/reduce.h"
#include "core/ir/module.h"

namespace relax {

// Whether a reshape, or a kernel that does one, no longer surely keeps the number of elements.
bool breaks_a_reshape(const Module& before, const Module& after);

// Whether a function stops when it is run, as by reading out of bounds. False for one that is too
// large to try quickly, or that we cannot run.
bool stops_when_run(const Module& module);

// Whether one of our passes leaves the module ill-formed, as where a pass that it needs was cut.
bool turns_ill_formed(const Reproducer& reproducer);

}  // namespace relax
