// Passes that turn operators into kernels and plain calls.
#pragma once

#include "core/passes/pass.h"

namespace relax::passes {

Module decompose_ops_for_inference(const Module& module, PassContext& context,
                                   const std::optional<std::string>& func_name);
Module legalize_ops(const Module& module, PassContext& context,
                    const std::vector<std::string>& skip_ops, bool enable_warning);

}  // namespace relax::passes
