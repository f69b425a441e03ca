// Passes that differentiate.
#pragma once

#include "core/passes/pass.h"

namespace relax::passes {

// Adds `func_name`_adjoint. `require_grads` names variables, and is every parameter by default.
Module gradient(const Module& module, PassContext& context, std::string_view func_name,
                const std::optional<std::vector<std::string>>& require_grads, int64_t target_index);

}  // namespace relax::passes
