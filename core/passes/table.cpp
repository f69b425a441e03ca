#include "core/passes/table.h"

#include "core/passes/passes.h"
#include "core/script/script.h"

namespace relax {
namespace {

using namespace passes;
using Type = PassParameter::Type;
using Arguments = const std::vector<PassArgument>&;

std::vector<std::string> strings_in(const PassArgument& argument) {
  const auto* strings = std::get_if<std::vector<std::string>>(&argument);
  return strings ? *strings : std::vector<std::string>();
}

std::optional<std::string> string_in(const PassArgument& argument) {
  const auto* text = std::get_if<std::string>(&argument);
  return text ? std::optional(*text) : std::nullopt;
}

// For a pass that takes no arguments.
template <Module (*pass)(const Module&)>
Module plain(const Module& module, Arguments /*none*/, PassContext& /*context*/) {
  return pass(module);
}

template <Module (*pass)(const Module&, PassContext&)>
Module plain(const Module& module, Arguments /*none*/, PassContext& context) {
  return pass(module, context);
}

Module update_params_by_name(const Module& module, Arguments arguments, PassContext& context) {
  const auto& table = std::get<StructInfoTable>(arguments[0]);
  std::vector<std::string_view> met;
  Module result = update_param_struct_info(module, [&](const Var* param) -> StructInfo {
    met.push_back(param->name);
    const auto entry = std::ranges::find(table, std::string_view(param->name),
                                         &StructInfoTable::value_type::first);
    return entry == table.end() ? nullptr : entry->second;
  });
  for (const auto& [name, sinfo] : table) {
    if (!contains(met, name))
      context.remark({}, cat("no function has a parameter named ", name, did_you_mean(name, met)));
  }
  return result;
}

}  // namespace

const std::vector<PassRecord>& all_passes() {
  static const std::vector<PassRecord> table{
      {.name = "Normalize",
       .group = "Form",
       .summary = "Names every intermediate value; reading a module already does.",
       .opt_level = 1,
       .run = plain<normalize>},
      {.name = "ToNonDataflow",
       .group = "Form",
       .summary = "Dissolves dataflow blocks into plain bindings.",
       .run = plain<to_non_dataflow>},
      {.name = "RemovePurityChecking",
       .group = "Form",
       .summary = "Takes pure functions at their word, so that lowering may add effects.",
       .run = plain<remove_purity_checking>},

      {.name = "CanonicalizeBindings",
       .group = "Cleaning",
       .summary = "Removes bindings that only give a value another name.",
       .run =
           [](const Module& module, Arguments, PassContext& context) {
             // In TVM it is a Sequential at level 0, of stages at level 1.
             if (context.options.opt_level >= 1) return canonicalize_bindings(module);
             context.remark({}, "CanonicalizeBindings does nothing below opt_level 1");
             return module;
           }},
      {.name = "EliminateCommonSubexpr",
       .group = "Cleaning",
       .summary = "Reuses a value instead of computing it again.",
       .parameters = {{"call_only", Type::Bool,
                       "Merge only calls, not tuples, constants or other values.", "False"}},
       .opt_level = 1,
       .run =
           [](const Module& module, Arguments arguments, PassContext&) {
             return eliminate_common_subexpr(module, std::get<bool>(arguments[0]));
           }},
      {.name = "DeadCodeElimination",
       .group = "Cleaning",
       .summary = "Removes values that nothing uses and private functions that nothing calls.",
       .parameters = {{"entry_functions", Type::Strings,
                       "Functions to keep besides the public ones.", "None", R"(["main"])"}},
       .opt_level = 1,
       .run = [](const Module& module, Arguments arguments,
                 PassContext&) { return dead_code_elimination(module, strings_in(arguments[0])); }},
      {.name = "FoldConstant",
       .group = "Cleaning",
       .summary = "Computes now what depends only on constants.",
       .run = plain<fold_constant>},
      {.name = "ExpandTupleArguments",
       .group = "Cleaning",
       .summary = "Passes a tuple to a private function as its separate fields.",
       .run = plain<expand_tuple_arguments>},
      {.name = "RemoveUnusedParameters",
       .group = "Cleaning",
       .summary = "Stops passing a private function what it never uses.",
       .run = plain<remove_unused_parameters>},

      {.name = "UpdateParamStructInfo",
       .group = "Parameters",
       .summary = "Gives parameters new types, and infers the rest again.",
       .parameters = {{"sinfo_func", Type::StructInfoTable, "The new type for each parameter name.",
                       "", R"({"x": R.Tensor((2, 8), "float32")})"}},
       .opt_level = 1,
       .run = update_params_by_name},

      {.name = "DecomposeOpsForInference",
       .group = "Lowering",
       .summary = "Rewrites composite operators, such as batch_norm, as simple ones.",
       .parameters = {{"func_name", Type::String, "The one function to rewrite; all by default.",
                       "None", R"("main")"}},
       .context_name = "DecomposeOps",
       .run =
           [](const Module& module, Arguments arguments, PassContext& context) {
             return decompose_ops_for_inference(module, context, string_in(arguments[0]));
           }},
      {.name = "LegalizeOps",
       .group = "Lowering",
       .summary = "Turns each operator into a call of a kernel written in loops.",
       .parameters = {{"customize_legalize_map", Type::Callback, "", "None"},
                      {"skip_ops", Type::Strings, "Operators to leave, such as relax.nn.softmax.",
                       "None", R"(["relax.add"])"},
                      {"enable_warning", Type::Bool, "Warn of operators that have no lowering.",
                       "False"}},
       .run =
           [](const Module& module, Arguments arguments, PassContext& context) {
             return legalize_ops(module, context, strings_in(arguments[1]),
                                 std::get<bool>(arguments[2]));
           }},

      {.name = "AnnotateTIROpPattern",
       .group = "Fusion",
       .summary = "Classifies each kernel, from element-wise to opaque, for FuseOps.",
       .after = {"LegalizeOps"},
       .run = plain<annotate_tir_op_pattern>},
      {.name = "FuseOps",
       .group = "Fusion",
       .summary = "Groups the kernel calls that can run as one.",
       .parameters = {{"fuse_opt_level", Type::Int,
                       "0 fuses nothing; -1 takes the PassContext's opt_level.", "-1"}},
       .after = {"LegalizeOps", "AnnotateTIROpPattern"},
       .run =
           [](const Module& module, Arguments arguments, PassContext& context) {
             return fuse_ops(module, context, std::get<int64_t>(arguments[0]));
           }},
      {.name = "FuseTIR",
       .group = "Fusion",
       .summary = "Merges each group's kernels into one kernel.",
       .after = {"FuseOps"},
       .run = plain<fuse_tir>},

      {.name = "ApplyPassToFunction",
       .group = "Pipeline",
       .summary = "Runs a pass on only the functions whose names match.",
       .parameters = {{"transform", Type::Pass, "The pass to run.", "", "DeadCodeElimination()"},
                      {"func_name_regex", Type::String,
                       "A regular expression, matched from the start of each name.", "",
                       R"("main")"},
                      {"error_if_no_function_matches_regex", Type::Bool,
                       "Fail where no name matches.", "False"}},
       .run =
           [](const Module& module, Arguments arguments, PassContext& context) {
             return apply_pass_to_function(module, context, std::get<Pass>(arguments[0]),
                                           std::get<std::string>(arguments[1]),
                                           std::get<bool>(arguments[2]));
           }},
      {.name = "PrintIR",
       .group = "Pipeline",
       .summary = "Prints the module as it is at this point, and changes nothing.",
       .parameters = {{"header", Type::String, "A title to print above it.", R"("")"}},
       .run =
           [](const Module& module, Arguments arguments, PassContext& context) {
             context.printed += cat("PrintIR(", std::get<std::string>(arguments[0]), "):\n",
                                    script::print_module(module).text);
             return module;
           }},
  };
  return table;
}

const PassRecord* find_pass(std::string_view name) {
  const auto found = std::ranges::find(all_passes(), name, &PassRecord::name);
  return found == all_passes().end() ? nullptr : &*found;
}

Pass make_pass(const PassRecord& record, std::vector<PassArgument> arguments) {
  return {.name = std::string(record.name),
          .opt_level = record.opt_level,
          .transform = [run = record.run, arguments = std::move(arguments)](
                           const Module& module,
                           PassContext& context) { return run(module, arguments, context); },
          .context_name = std::string(record.context_name)};
}

}  // namespace relax
