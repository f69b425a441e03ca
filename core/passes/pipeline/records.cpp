#include "core/passes/records.h"

#include "core/passes/pipeline/pipeline.h"
#include "core/relay/relay.h"
#include "core/script/script.h"

namespace relax::passes {

std::vector<PassRecord> pipeline_records() {
  return {
      {.name = "ApplyPassToFunction",
       .summary = "Runs a pass on only the functions whose names match.",
       .idle = "its pass changed no function whose name matches",
       .parameters = {{"transform", Type::Pass, "The pass to run.", "", "DeadCodeElimination()"},
                      {"func_name_regex", Type::String,
                       "A regular expression, matched from the start of each name.", "",
                       R"("main")"},
                      {"error_if_no_function_matches_regex", Type::Bool,
                       "Fail where no name matches.", "False"}},
       .run =
           [](const Module& module, Arguments arguments, PassContext& context) {
             return apply_pass_to_function(
                 module, context, arguments.pass("transform"), *arguments.string("func_name_regex"),
                 arguments["error_if_no_function_matches_regex"].to_bool());
           }},
      {.name = "get_pipeline",
       .summary = "Runs one of TVM's own lists of passes, shown as its steps.",
       .parameters = {{"name", Type::String, R"("zero", "default" or "default_build".)",
                       R"("zero")"},
                      {"enable_warning", Type::Bool,
                       R"(In "zero", warn of operators that have no lowering.)", "False"}},
       .stages =
           [](Arguments arguments) {
             return named_pipeline(arguments["name"].to_string(),
                                   arguments["enable_warning"].to_bool());
           }},
      {.name = "PrintIR",
       .summary = "Prints the module as it is at this point, and changes nothing.",
       .parameters = {{"header", Type::String, "A title to print above it.", R"("")"}},
       .run =
           [](const Module& module, Arguments arguments, PassContext& context) {
             context.printed += cat("PrintIR(", arguments["header"].to_string(), "):\n",
                                    script::print_module(module).text);
             return module;
           },
       .run_on_relay =
           [](relay::Module& module, Arguments arguments, PassContext& context) {
             context.printed += cat("PrintIR(", arguments["header"].to_string(), "):\n",
                                    relay::print_module(module).text);
           }},
  };
}

}  // namespace relax::passes
