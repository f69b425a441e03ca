// Runs a Relax function. An operator runs through the kernel that it lowers to, so it is defined
// once, in its record.
#pragma once

#include "core/interp/runtime_functions.h"
#include "core/ir/module.h"

namespace relax::interp {

// Fails, at the binding that was running, as `run_kernel` does, and on a value of the wrong type, a
// failed R.assert_op, an operator without a kernel and an external function that it does not know.
Value run_function(const Module& module, std::string_view name, const Values& arguments,
                   Runtime& runtime);

}  // namespace relax::interp
