#pragma once

#include "core/ir/module.h"

namespace relax {

// Fails, at the binding that goes past the limit, where the module is too large to walk or print.
// A few lines can make a huge type or string, and each line after them can repeat it.
void check_module_size(const Module& module);

}  // namespace relax
