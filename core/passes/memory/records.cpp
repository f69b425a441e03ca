#include "core/passes/records.h"

#include "core/passes/memory/memory.h"

namespace relax::passes {

std::vector<PassRecord> memory_records() {
  return {
      {.name = "RealizeVDevice",
       .summary = "Turns hints about devices into types, and into copies where they are needed.",
       .idle = "there is no R.hint_on_device, and no device to hand on to other values",
       .run = plain<realize_vdevice>},
      {.name = "UpdateVDevice",
       .summary = "Puts another device in the place of one that the module declares.",
       .idle = "the module has that device there already",
       .parameters = {{"new_vdevice", Type::Value, "The device to use instead.", "",
                       R"(tvm.ir.VDevice("cuda", 0, "global"))"},
                      {"index", Type::Int, "Which of the module's devices, counted from 0.", "",
                       "0"}},
       .run =
           [](const Module& module, Arguments arguments, PassContext& context) {
             const script::Value& written = arguments["new_vdevice"];
             const auto device =
                 written.as<OpaqueAttr>() ? as_vdevice(*written.as<OpaqueAttr>()) : std::nullopt;
             if (!device) written.fail_expecting(R"(a device, such as tvm.ir.VDevice("cuda", 0))");
             return update_vdevice(module, *device, arguments["index"].to_int(), context);
           }},
      {.name = "DataflowUseInplaceCalls",
       .summary = "Writes an elementwise result over an operand that nothing reads again.",
       .idle = "no elementwise operator in a dataflow block may overwrite an operand. It must come "
               "before LegalizeOps",
       .context_name = "DataflowInsertInPlaceCalls",
       .run = plain<dataflow_use_inplace_calls>},
      {.name = "RewriteDataflowReshape",
       .summary = "Turns a kernel that only reshapes into a view, which copies nothing.",
       .idle = "no dataflow variable is made by a kernel that only reshapes",
       .after = {"LegalizeOps"},
       .run = plain<rewrite_dataflow_reshape>},
      {.name = "CallTIRRewrite",
       .summary = "Allocates each kernel's outputs explicitly, and calls it on them.",
       .idle = "there is no R.call_tir or R.call_dps_packed",
       .after = {"LegalizeOps", "ToNonDataflow", "RemovePurityChecking"},
       .run = plain<call_tir_rewrite>},
      {.name = "StaticPlanBlockMemory",
       .summary = "Lets tensors that are never alive together share storage.",
       .idle = "there is no R.builtin.alloc_tensor to plan",
       .after = {"CallTIRRewrite"},
       .run = plain<static_plan_block_memory>},
      {.name = "RewriteCUDAGraph",
       .summary = "Groups kernels on fixed memory, for a GPU to record once and replay.",
       .idle = "it needs kernels on planned storage, and "
               "PassContext(config={\"relax.backend.use_cuda_graph\": True})",
       .after = {"StaticPlanBlockMemory"},
       .run = plain<rewrite_cuda_graph>},
  };
}

}  // namespace relax::passes
