#include "core/passes/records.h"

#include "core/ir/module_walk.h"
#include "core/passes/form/form.h"

namespace relax::passes {
namespace {

bool lacks_dataflow_blocks(const Module& module) {
  return std::ranges::none_of(module.functions(), has_dataflow_block, &Global::function);
}

// Whether `value`, which must be one of the two, is `second`.
bool is_second(const script::Value& value, std::string_view first, std::string_view second) {
  const Name given = value.to_string();
  if (given != first && given != second) {
    fail_at(value.range, "expected ", string_literal(first), " or ", string_literal(second),
            ", but this is ", string_literal(given));
  }
  return given == second;
}

Module sort_blocks(const Module& module, Arguments arguments, PassContext& context) {
  const SortOrder order{is_second(arguments["order"], "breadth-first", "depth-first"),
                        is_second(arguments["direction"], "from-inputs", "from-outputs")};
  if (lacks_dataflow_blocks(module)) {
    context.remark({},
                   "TopologicalSort changed nothing: it sorts only dataflow blocks. Run "
                   "ConvertToDataflow first.");
  }
  return topological_sort(module, order, context);
}

Module dissolve_blocks(const Module& module, Arguments /*none*/, PassContext& context) {
  if (lacks_dataflow_blocks(module))
    context.remark({}, "ToNonDataflow changed nothing: there is no dataflow block.");
  return to_non_dataflow(module);
}

Module lift_functions(const Module& module, Arguments /*none*/, PassContext& context) {
  bool has_local = false;
  for_each_binding(module, [&](const Binding& binding) {
    has_local = has_local || binding.value->as<Function>();
  });
  if (!has_local)
    context.remark({}, "LambdaLift changed nothing: no function is defined inside another.");
  return lambda_lift(module, context);
}

}  // namespace

std::vector<PassRecord> form_records() {
  return {
      {.name = "Normalize",
       .summary = "Names every intermediate value; reading a module already does.",
       .opt_level = 1,
       .run =
           [](const Module& module, Arguments, PassContext& context) {
             context.remark({},
                            "a module is put in normal form as it is read; compare the text that "
                            "you wrote with the module before this step");
             return normalize(module);
           }},
      {.name = "NormalizeGlobalVar",
       .summary = "Names each public function after its global_symbol.",
       .idle = "no global_symbol differs from its function's name",
       .run = plain<normalize_global_var>},
      {.name = "AttachGlobalSymbol",
       .summary = "Makes every function public, under its own name.",
       .idle = "every function is public under its own name already",
       .run = plain<attach_global_symbol>},
      {.name = "ConvertToDataflow",
       .summary = "Wraps runs of pure bindings in dataflow blocks.",
       .idle = "outside the dataflow blocks, there is no run of at least min_size pure bindings",
       .parameters = {{"min_size", Type::Int, "The fewest bindings that make a new block.", "2"}},
       .run =
           [](const Module& module, Arguments arguments, PassContext& context) {
             return convert_to_dataflow(module, arguments["min_size"].to_int(), context);
           }},
      {.name = "ToNonDataflow",
       .summary = "Dissolves dataflow blocks into plain bindings.",
       .run = dissolve_blocks},
      {.name = "TopologicalSort",
       .summary = "Reorders the bindings of each dataflow block.",
       .idle = "the bindings are in that order already, as far as they can move",
       .parameters = {{"order", Type::String, R"(Either "depth-first" or "breadth-first".)",
                       R"("depth-first")"},
                      {"direction", Type::String, R"(Either "from-inputs" or "from-outputs".)",
                       R"("from-inputs")"}},
       .run = sort_blocks},
      {.name = "LambdaLift",
       .summary = "Moves local functions to the module, with closures for what they capture.",
       .opt_level = 1,
       .run = lift_functions},
      {.name = "RemovePurityChecking",
       .summary = "Takes pure functions at their word, so that lowering may add effects.",
       .idle = "no function is pure and still checked for it",
       .run = plain<remove_purity_checking>},
  };
}

}  // namespace relax::passes
