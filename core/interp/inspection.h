// The operators of R.inspect.
#pragma once

#include "core/interp/runtime_functions.h"

namespace relax::interp {

// By its name after `R.`; null for any other operator.
const RuntimeFunction* find_inspection(std::string_view name);

}  // namespace relax::interp
