#include "core/passes/records.h"

#include "core/passes/lowering/lowering.h"

namespace relax::passes {
namespace {

using script::Value;

// None is an empty table.
Table by_operator(const Value& value) {
  if (value.is_none()) return {};
  return table_in(value, R"(a table such as {"relax.add": ...})");
}

// Empty where the table has no `key`, or None for it.
List<Value> list_at(const Value& table, Name key) {
  const auto [keys, values] = by_operator(table);
  const auto found = std::ranges::find(keys, key);
  if (found == keys.end() || values[found - keys.begin()].is_none()) return {};
  return values[found - keys.begin()].to_items();
}

Module legalize(const Module& module, Arguments arguments, PassContext& context) {
  const auto [names, values] = by_operator(arguments["customize_legalize_map"]);
  LegalizeMap custom;
  for (size_t i = 0; i < names.size(); ++i) {
    const auto* callback = script::object_in<LegalizeCallback>(values[i]);
    if (!callback) values[i].fail_expecting("a function of a BlockBuilder and a call");
    custom[std::string(names[i])] = callback->call;
  }
  return legalize_ops(module, context, arguments.strings("skip_ops"),
                      arguments["enable_warning"].to_bool(), custom);
}

std::optional<IndexMap> layout_in(const Value& value) {
  if (value.is_none()) return std::nullopt;
  if (!value.as<IndexMap>()) value.fail_expecting("an index map such as lambda i, j: (j, i)");
  // The "axis_separator"s among its indices mean nothing here: they have an argument of their own.
  std::vector<Scalar> indices = value.as<IndexMap>()->outputs.to_vector();
  std::erase_if(indices, [](Scalar index) { return index->kind == ScalarKind::String; });
  return IndexMap{value.as<IndexMap>()->inputs, indices};
}

std::vector<int64_t> separators_in(const Value& value) {
  if (value.is_none()) return {};
  return map_each(value.to_items(), [](const Value& axis) { return axis.to_int(); });
}

Module alter(const Module& module, Arguments arguments, PassContext& context) {
  const auto [names, kernels] = by_operator(arguments["op_impl_map"]);
  KernelReplacements replacements;
  for (size_t i = 0; i < names.size(); ++i) {
    const Expr* given = kernels[i].as<Expr>();
    const PrimFunc* kernel = given ? (*given)->as<PrimFunc>() : nullptr;
    if (!kernel) kernels[i].fail_expecting("a @T.prim_func that the pipeline defines above");
    const Name name = names[i];
    replacements[name] = {
        kernel, map_each(list_at(arguments["op_buffer_transforms"], name), layout_in),
        map_each(list_at(arguments["op_buffer_axis_separators"], name), separators_in),
        map_each(list_at(arguments["op_buffer_input_axis_separators"], name), separators_in)};
  }
  return alter_op_impl(module, context, replacements);
}

}  // namespace

std::vector<PassRecord> lowering_records() {
  return {
      {.name = "DecomposeOpsForInference",
       .summary = "Rewrites composite operators, such as batch_norm, as simple ones.",
       .idle = "it found no batch_norm or tensor_to_shape",
       .parameters = {{"func_name", Type::String, "The one function to rewrite; all by default.",
                       "None", R"("main")"}},
       .context_name = "DecomposeOps",
       .run =
           [](const Module& module, Arguments arguments, PassContext& context) {
             return decompose_ops_for_inference(module, context, arguments.string("func_name"));
           }},
      {.name = "DecomposeOpsForTraining",
       .summary =
           "Rewrites batch_norm and layer_norm as simple operators on the batch's statistics.",
       .idle = "it found no batch_norm, layer_norm or tensor_to_shape",
       .parameters = {{"func_name", Type::String, "The one function to rewrite; all by default.",
                       "None", R"("main")"}},
       .run =
           [](const Module& module, Arguments arguments, PassContext& context) {
             return decompose_ops_for_training(module, context, arguments.string("func_name"));
           }},
      {.name = "LegalizeOps",
       .summary = "Turns each operator into a call of a kernel written in loops.",
       .idle = "no operator is left to lower",
       .parameters = {{"customize_legalize_map", Type::Callback,
                       "By operator name, callbacks that take the place of its lowering.", "None"},
                      {"skip_ops", Type::Strings, "Operators to leave, such as relax.nn.softmax.",
                       "None", R"(["relax.add"])"},
                      {"enable_warning", Type::Bool, "Warn of operators that have no lowering.",
                       "False"}},
       .run = legalize},
      {.name = "FastMathTransform",
       .summary = "Lowers exp, erf, tanh and softmax to kernels that approximate them.",
       .idle = "there is no R.exp, R.erf, R.tanh or R.nn.softmax. It must come before LegalizeOps",
       .run = plain<fast_math_transform>},
      {.name = "AlterOpImpl",
       .summary = "Replaces kernels by others that may want their buffers in another layout.",
       .idle = "no kernel that is called has an operator_name in op_impl_map",
       .parameters = {{"op_impl_map", Type::Value,
                       "By the operator_name of kernels, the @T.prim_func that replaces them.", "",
                       "{}"},
                      {"op_buffer_transforms", Type::IndexMaps,
                       "By the same name, an index map or None for each input and output.", "",
                       "{}"},
                      {"op_buffer_axis_separators", Type::Value,
                       "By the same name, the axis_separators of each layout_transform.", "None"},
                      {"op_buffer_input_axis_separators", Type::Value,
                       "By the same name, their input_axis_separators.", "None"}},
       .run = alter},
      {.name = "SpecializePrimFuncBasedOnCallSite",
       .summary = "Gives each kernel's buffers the sizes and memory scopes that its calls have.",
       .idle = "no call of a kernel knows more of its buffers than the kernel does",
       .after = {"LegalizeOps"},
       .run = plain<specialize_prim_func_based_on_call_site>},
  };
}

}  // namespace relax::passes
