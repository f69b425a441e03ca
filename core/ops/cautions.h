// Calls that TVM accepts, and so do we, although they do not compute what they seem to.
#pragma once

#include <vector>

#include "core/ir/module.h"

namespace relax::ops {

// A warning at the first call of each operator that meets each such oddity.
std::vector<Diagnostic> cautions_about(const Module& module);

}  // namespace relax::ops
