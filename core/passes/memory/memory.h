// Passes that decide where tensors live.
#pragma once

#include "core/ir/vdevice.h"
#include "core/passes/pass.h"

namespace relax::passes {

Module realize_vdevice(const Module& module, PassContext& context);
// `index` counts among the devices that the module declares.
Module update_vdevice(const Module& module, const VDevice& device, int64_t index,
                      FaultNotes notes = {});
Module dataflow_use_inplace_calls(const Module& module, PassContext& context);
Module rewrite_dataflow_reshape(const Module& module, PassContext& context);
Module call_tir_rewrite(const Module& module, PassContext& context);
Module static_plan_block_memory(const Module& module, PassContext& context);
Module rewrite_cuda_graph(const Module& module, PassContext& context);

}  // namespace relax::passes
