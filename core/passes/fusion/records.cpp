#include "core/passes/records.h"

#include "core/passes/fusion/fusion.h"

namespace relax::passes {

std::vector<PassRecord> fusion_records() {
  return {
      {.name = "AnnotateTIROpPattern",
       .summary = "Classifies each kernel, from element-wise to opaque, for FuseOps.",
       .idle = "there is no kernel without an op_pattern",
       .after = {"LegalizeOps"},
       .run = plain<annotate_tir_op_pattern>},
      {.name = "FuseOps",
       .summary = "Groups the kernel calls that can run as one.",
       .idle = "no two calls of kernels can be grouped",
       .parameters = {{"fuse_opt_level", Type::Int,
                       "0 fuses nothing; -1 takes the PassContext's opt_level.", "-1"}},
       .after = {"LegalizeOps", "AnnotateTIROpPattern"},
       .run =
           [](const Module& module, Arguments arguments, PassContext& context) {
             return fuse_ops(module, context, arguments["fuse_opt_level"].to_int());
           }},
      {.name = "FuseTIR",
       .summary = "Merges each group's kernels into one kernel.",
       .idle = "there is no group of kernels to merge",
       .after = {"FuseOps"},
       .run = plain<fuse_tir>},
  };
}

}  // namespace relax::passes
