#include "core/passes/records.h"

#include "core/passes/cleaning/cleaning.h"

namespace relax::passes {

std::vector<PassRecord> cleaning_records() {
  return {
      {.name = "CanonicalizeBindings",
       .summary = "Removes bindings that only give a value another name.",
       .run =
           [](const Module& module, Arguments, PassContext& context) {
             // In TVM it is a Sequential at level 0, of stages at level 1.
             if (context.options.opt_level >= 1) return canonicalize_bindings(module);
             context.remark({}, "CanonicalizeBindings does nothing below opt_level 1");
             return module;
           }},
      {.name = "EliminateCommonSubexpr",
       .summary = "Reuses a value instead of computing it again.",
       .parameters = {{"call_only", Type::Bool,
                       "Merge only calls, not tuples, constants or other values.", "False"}},
       .opt_level = 1,
       .run =
           [](const Module& module, Arguments arguments, PassContext&) {
             return eliminate_common_subexpr(module, arguments["call_only"].to_bool());
           }},
      {.name = "DeadCodeElimination",
       .summary = "Removes values that nothing uses and private functions that nothing calls.",
       .parameters = {{"entry_functions", Type::Strings,
                       "Functions to keep besides the public ones.", "None", R"(["main"])"}},
       .opt_level = 1,
       .run =
           [](const Module& module, Arguments arguments, PassContext&) {
             return dead_code_elimination(module, arguments.strings("entry_functions"));
           }},
      {.name = "FoldConstant",
       .summary = "Computes now what depends only on constants.",
       .run = plain<fold_constant>},
      {.name = "ExpandTupleArguments",
       .summary = "Passes a tuple to a private function as its separate fields.",
       .run = plain<expand_tuple_arguments>},
      {.name = "RemoveUnusedParameters",
       .summary = "Stops passing a private function what it never uses.",
       .run = plain<remove_unused_parameters>},
  };
}

}  // namespace relax::passes
