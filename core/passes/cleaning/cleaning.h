// Passes that remove what is not needed.
#pragma once

#include "core/passes/pass.h"

namespace relax::passes {

Module canonicalize_bindings(const Module& module);
Module eliminate_common_subexpr(const Module& module, bool call_only);
Module dead_code_elimination(const Module& module, const std::vector<std::string>& entry_functions);
Module fold_constant(const Module& module, PassContext& context);
Module expand_tuple_arguments(const Module& module, PassContext& context);
Module remove_unused_parameters(const Module& module);

}  // namespace relax::passes
