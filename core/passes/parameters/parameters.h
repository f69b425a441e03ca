// Passes that change what a function takes.
#pragma once

#include "core/passes/pass.h"

namespace relax::passes {

using ParamTypeCallback = Callback<StructInfo(const Var*)>;

// `sinfo_for` gives a parameter's new struct info, or null to leave it.
Module update_param_struct_info(const Module& module,
                                FunctionRef<StructInfo(const Var*)> sinfo_for);

}  // namespace relax::passes
