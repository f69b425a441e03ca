// Passes that decide where tensors live.
#pragma once

#include "core/passes/pass.h"

namespace relax::passes {

Module rewrite_dataflow_reshape(const Module& module, PassContext& context);
Module call_tir_rewrite(const Module& module, PassContext& context);
Module static_plan_block_memory(const Module& module, PassContext& context);

}  // namespace relax::passes
