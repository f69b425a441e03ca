#include "core/passes/records.h"

#include "core/passes/lowering/lowering.h"

namespace relax::passes {

std::vector<PassRecord> lowering_records() {
  return {
      {.name = "DecomposeOpsForInference",
       .summary = "Rewrites composite operators, such as batch_norm, as simple ones.",
       .parameters = {{"func_name", Type::String, "The one function to rewrite; all by default.",
                       "None", R"("main")"}},
       .context_name = "DecomposeOps",
       .run =
           [](const Module& module, Arguments arguments, PassContext& context) {
             return decompose_ops_for_inference(module, context, arguments.string("func_name"));
           }},
      {.name = "LegalizeOps",
       .summary = "Turns each operator into a call of a kernel written in loops.",
       .parameters = {{"customize_legalize_map", Type::Callback, "", "None"},
                      {"skip_ops", Type::Strings, "Operators to leave, such as relax.nn.softmax.",
                       "None", R"(["relax.add"])"},
                      {"enable_warning", Type::Bool, "Warn of operators that have no lowering.",
                       "False"}},
       .run =
           [](const Module& module, Arguments arguments, PassContext& context) {
             return legalize_ops(module, context, arguments.strings("skip_ops"),
                                 arguments["enable_warning"].to_bool());
           }},
  };
}

}  // namespace relax::passes
