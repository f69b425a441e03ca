// The functions that VMShapeLower's output calls. A function's symbolic sizes then live in its
// shape heap, a vector of int64: matching fills the slots, and new shapes are made from them.
#pragma once

#include "core/interp/runtime_functions.h"

namespace relax::interp {

// By the whole name, such as "vm.builtin.match_shape". Null where there is none.
const RuntimeFunction* find_shape_builtin(std::string_view name);

}  // namespace relax::interp
