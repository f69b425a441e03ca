#include "core/passes/records.h"

#include "core/passes/memory/memory.h"

namespace relax::passes {

std::vector<PassRecord> memory_records() {
  return {
      {.name = "RewriteDataflowReshape",
       .summary = "Turns a kernel that only reshapes into a view, which copies nothing.",
       .after = {"LegalizeOps"},
       .run = plain<rewrite_dataflow_reshape>},
      {.name = "CallTIRRewrite",
       .summary = "Allocates each kernel's outputs explicitly, and calls it on them.",
       .after = {"LegalizeOps", "ToNonDataflow", "RemovePurityChecking"},
       .run = plain<call_tir_rewrite>},
      {.name = "StaticPlanBlockMemory",
       .summary = "Lets tensors that are never alive together share storage.",
       .after = {"CallTIRRewrite"},
       .run = plain<static_plan_block_memory>},
  };
}

}  // namespace relax::passes
