#include "core/passes/records.h"

#include "core/passes/cleaning/cleaning.h"
#include "core/passes/cleaning/signatures.h"

namespace relax::passes {
namespace {

// For a pass that can only change a function whose every call it sees.
template <Module (*pass)(const Module&, Arguments, PassContext&)>
Module on_private_functions(const Module& module, Arguments none, PassContext& context) {
  remark_on_unchangeable_functions(module, context);
  return pass(module, none, context);
}

}  // namespace

std::vector<PassRecord> cleaning_records() {
  return {
      {.name = "CanonicalizeBindings",
       .summary = "Removes bindings that only give a value another name.",
       .idle = "no binding only renames a value, and every output is used outside its block",
       .run =
           [](const Module& module, Arguments, PassContext& context) {
             // In TVM it is a Sequential at level 0, of stages at level 1.
             if (context.options.opt_level >= 1) return canonicalize_bindings(module, context);
             context.remark({}, "CanonicalizeBindings does nothing below opt_level 1");
             return module;
           }},
      {.name = "EliminateCommonSubexpr",
       .summary = "Reuses a value instead of computing it again.",
       .idle = "no pure value repeats an earlier one that it may reuse",
       .parameters = {{"call_only", Type::Bool,
                       "Merge only calls, not tuples, constants or other values.", "False"}},
       .opt_level = 1,
       .run =
           [](const Module& module, Arguments arguments, PassContext& context) {
             return eliminate_common_subexpr(module, arguments["call_only"].to_bool(), &context);
           }},
      {.name = "DeadCodeElimination",
       .summary = "Removes values that nothing uses and private functions that nothing calls.",
       .idle = "every value is used, and every private function is called",
       .parameters = {{"entry_functions", Type::Strings,
                       "Functions to keep besides the public ones.", "None", R"(["main"])"}},
       .opt_level = 1,
       .run =
           [](const Module& module, Arguments arguments, PassContext& context) {
             return dead_code_elimination(module, arguments.strings("entry_functions"), context);
           }},
      {.name = "FoldConstant",
       .summary = "Computes now what depends only on constants.",
       .idle = "it found no call to compute whose operands are all constants",
       .run = plain<fold_constant>},
      {.name = "ExpandTupleArguments",
       .summary = "Passes a tuple to a private function as its separate fields.",
       .idle = "no private function takes a tuple",
       .run = on_private_functions<plain<expand_tuple_arguments>>},
      {.name = "RemoveUnusedParameters",
       .summary = "Stops passing a private function what it never uses.",
       .idle = "every private function uses all its parameters",
       .run = on_private_functions<plain<remove_unused_parameters>>},
      {.name = "RemoveUnusedOutputs",
       .summary = "Stops a private function returning what no caller reads.",
       .idle = "no private function returns a tuple with a field that no caller reads",
       .run = on_private_functions<plain<remove_unused_outputs>>},
      {.name = "InlinePrivateFunctions",
       .summary = "Replaces each call of a private function by its body.",
       .idle = "no private function is called",
       .run = on_private_functions<plain<inline_private_functions>>},
  };
}

}  // namespace relax::passes
