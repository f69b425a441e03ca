#pragma once

#include "core/driver/reduce.h"

namespace relax {

// Holds where `COMMAND MODULE_FILE PASSES_FILE` exits 0 in the shell. What it prints is dropped. An
// interrupt ends the reduction, which keeps what it has. The first test is of the input itself, so
// where that one does not hold, it fails and says how the command ended.
Condition passes_test(std::string command);

}  // namespace relax
