#include "core/passes/records.h"

#include "core/passes/relay/relay.h"
#include "core/relay/relay.h"

namespace relax::passes {

std::vector<PassRecord> relay_records() {
  const PassParameter filter{"compiler_filter", Type::String,
                             "Only this compiler's functions; all of them if empty.", R"("")"};
  return {
      {.name = "InferType",
       .summary = "Gives every node of a Relay module its type, as reading the module does too.",
       .run_on_relay = [](relay::Module& module, Arguments /*none*/,
                          PassContext& /*context*/) { module = relay::infer_types(module); }},
      {.name = "OutlineCompilerFunctions",
       .summary = "Makes the called Compiler functions global, under new names.",
       .parameters = {{"cache", Type::Callback, "Picks each function's global name.", "None"},
                      filter},
       .run_on_relay =
           [](relay::Module& module, Arguments arguments, PassContext& context) {
             const auto* cache = callback_in<RelayNameCache>(
                 arguments["cache"], "None, or a callback that names a Relay function");
             module = outline_compiler_functions(module, context, cache,
                                                 arguments["compiler_filter"].to_string());
           }},
      {.name = "OutlineCompilerFunctionsWithExistingGlobalSymbols",
       .summary = "Makes the called Compiler functions global, under their own global_symbol.",
       .parameters = {filter},
       .run_on_relay =
           [](relay::Module& module, Arguments arguments, PassContext& context) {
             module = outline_compiler_functions_with_existing_global_symbols(
                 module, context, arguments["compiler_filter"].to_string());
           }},
      {.name = "MarkCompilerFunctionsAsExtern",
       .summary = "Replaces the attributes of global Compiler functions with Extern=1.",
       .parameters = {filter},
       .run_on_relay =
           [](relay::Module& module, Arguments arguments, PassContext& context) {
             module = mark_compiler_functions_as_extern(module, context,
                                                        arguments["compiler_filter"].to_string());
           }},
      {.name = "InlineCompilerFunctionsBoundTo",
       .summary =
           "Replaces calls of the named Compiler functions by their bodies, and removes them.",
       .parameters = {{"global_vars", Type::Strings, "The functions' names.", "", "[]"}},
       .run_on_relay =
           [](relay::Module& module, Arguments arguments, PassContext& context) {
             module = inline_compiler_functions_bound_to(module, context,
                                                         arguments.strings("global_vars"));
           }},
  };
}

}  // namespace relax::passes
