#include "core/passes/records.h"

#include "core/passes/vm/vm.h"

namespace relax::passes {

std::vector<PassRecord> vm_records() {
  return {
      {.name = "LowerAllocTensor",
       .summary = "Gives each tensor that planning left a storage of its own.",
       .idle = "there is no R.builtin.alloc_tensor",
       .after = {"CallTIRRewrite"},
       .run = plain<lower_alloc_tensor>},
      {.name = "KillAfterLastUse",
       .summary = "Releases each tensor, storage and object right after its last use.",
       .idle = "nothing is left to release",
       .after = {"LowerAllocTensor"},
       .run = plain<kill_after_last_use>},
      {.name = "LowerRuntimeBuiltin",
       .other_names = {"VMBuiltinLower"},
       .summary = "Turns the remaining operators into the virtual machine's own functions.",
       .idle = "no operator is left that the virtual machine has a function for",
       .after = {"LowerAllocTensor"},
       .run = plain<lower_runtime_builtin>},
      {.name = "ComputePrimValue",
       .summary = "Moves arithmetic on scalars into small kernels.",
       .idle = "no R.prim_value has arithmetic in it",
       .run = plain<compute_prim_value>},
      {.name = "VMShapeLower",
       .summary = "Checks types and computes symbolic sizes at run time, in an array of integers.",
       .idle = "there is no type to check and no size to compute",
       .parameters = {{"emit_err_ctx", Type::Bool,
                       "Give each check the text that says what failed.", "True"}},
       .after = {"LowerRuntimeBuiltin", "ComputePrimValue"},
       .run =
           [](const Module& module, Arguments arguments, PassContext& context) {
             return vm_shape_lower(module, arguments["emit_err_ctx"].to_bool(), context);
           }},
  };
}

}  // namespace relax::passes
