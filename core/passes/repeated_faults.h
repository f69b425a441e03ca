#pragma once

#include <vector>

#include "core/support/diagnostic.h"

namespace relax {

// A pass that works in rounds, or cleans up several times, meets one of TVM's faults again and
// again. This keeps the first note of each, among the diagnostics from position `first` on.
void drop_repeated_faults(std::vector<Diagnostic>& diagnostics, size_t first);

}  // namespace relax
