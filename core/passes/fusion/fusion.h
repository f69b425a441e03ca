// Passes that join kernels.
#pragma once

#include "core/passes/pass.h"

namespace relax::passes {

Module annotate_tir_op_pattern(const Module& module);
Module fuse_ops(const Module& module, PassContext& context, int64_t fuse_opt_level);
Module fuse_tir(const Module& module, PassContext& context);

}  // namespace relax::passes
