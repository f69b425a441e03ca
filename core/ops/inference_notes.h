#pragma once

#include <vector>

#include "core/ir/module.h"

namespace relax::ops {

// Adds a note for the calls whose type TVM infers wrongly.
void note_corrected_types(const Module& module, std::vector<Diagnostic>& notes);

}  // namespace relax::ops
