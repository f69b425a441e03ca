#include "core/passes/records.h"

#include "core/analysis/well_formed.h"
#include "core/passes/parameters/parameters.h"
#include "core/passes/parameters/weights.h"
#include "core/script/numpy/array.h"
#include "core/script/read/constants.h"
#include "core/support/scoped_map.h"

namespace relax::passes {
namespace {

// New types may contradict a call, or the kernel that it calls.
Module if_well_formed(Module module) {
  if (const auto flaw = find_ill_formed(module)) throw_error(flaw->range, flaw->message);
  return module;
}

Module update_params(const Module& module, Arguments arguments, PassContext& context) {
  const script::Value& given = arguments["sinfo_func"];
  if (const auto* callback = script::object_in<ParamTypeCallback>(given))
    return if_well_formed(update_param_struct_info(module, callback->call, context));
  const Table table = table_in(given);
  std::unordered_map<std::string_view, const script::Value*> types;
  for (size_t i = 0; i < table.keys.size(); ++i) types.emplace(table.keys[i], &table.values[i]);
  std::vector<std::string_view> met;
  Module result = update_param_struct_info(
      module,
      [&](const Var* param) -> StructInfo {
        const script::Value* type = value_or(types, met.emplace_back(param->name));
        return type ? type->to<StructInfo>() : nullptr;
      },
      context);
  for (const std::string_view name : met) types.erase(name);
  for (const Name name : table.keys) {
    if (types.contains(name))
      context.remark({}, cat("no function has a parameter named ", name, did_you_mean(name, met)));
  }
  return if_well_formed(result);
}

Table by_name(const script::Value& value, std::string_view example) {
  return table_in(value, cat("a table by name, such as ", example));
}

constexpr std::string_view params_example = R"({"w": R.const([1, 2, 3, 4], "float32")})";
constexpr std::string_view sizes_example = R"({"n": 4})";
constexpr std::string_view extras_example = R"({"loader": R.Object})";

Module bind_to_constants(const Module& module, Arguments arguments, PassContext& context) {
  const Table table = by_name(arguments["params"], params_example);
  std::vector<ParamValue> values;
  for (const script::Value& value : table.values) {
    if (!value.as<Expr>() && !value.as<script::numpy::Array>())
      value.fail_expecting(R"(a constant, such as R.const([1, 2], "float32") or np.ones(2))");
    values.push_back({table.keys[values.size()], script::array_in(value)});
  }
  return bind_params(module, arguments["func_name"].to_string(), values, context);
}

Module bind_to_sizes(const Module& module, Arguments arguments, PassContext& /*context*/) {
  const Table table = by_name(arguments["binding_map"], sizes_example);
  std::vector<SizeValue> values;
  for (const script::Value& value : table.values) {
    const auto size = value.to<Scalar>(dtypes::int64);
    if (size->kind != ScalarKind::Int && size->kind != ScalarKind::Float)
      value.fail_expecting("a number");
    values.push_back({table.keys[values.size()], size});
  }
  return if_well_formed(bind_symbolic_vars(module, values, arguments.string("func_name")));
}

Module bundle(const Module& module, Arguments arguments, PassContext& context) {
  remark_if_no_weights(module, "BundleModelParams", context);
  return bundle_model_params(module, arguments.string("param_tuple_name").value_or("model_params"),
                             context);
}

Module lift(const Module& module, Arguments arguments, PassContext& context) {
  const script::Value& shared = arguments["shared_transform"];
  if (shared.is_sequence()) return lift_shared_transform(module, strings_in(shared), context);
  if (!shared.is_number()) shared.fail_expecting("True, False or a list of functions' names");
  return shared.to_bool() ? lift_shared_transform(module, {}, context)
                          : lift_transform_params(module, context);
}

ItemAccessor accessor(const script::Value& symbol, const script::Value& extra_params) {
  ItemAccessor made{symbol.to_string(), {}};
  if (extra_params.is_none()) return made;
  if (extra_params.is_sequence()) {
    for (const script::Value& item : extra_params.items()) {
      const Var* var = item.as<Expr>() ? (*item.as<Expr>())->as<Var>() : nullptr;
      made.extra_params.push_back(var ? var : make_var(item.to_string(), object_sinfo()));
    }
    return made;
  }
  const Table table = by_name(extra_params, extras_example);
  for (size_t i = 0; i < table.keys.size(); ++i)
    made.extra_params.push_back(make_var(table.keys[i], table.values[i].to<StructInfo>()));
  return made;
}

Module make_lazy(const Module& module, Arguments arguments, PassContext& context) {
  if (arguments["fget_item"].is_none())
    fail_at(arguments["fget_item"].range,
            "fget_item must name a function; only fset_item can be None");
  const ItemAccessor getter = accessor(arguments["fget_item"], arguments["extra_get_item_params"]);
  std::optional<ItemAccessor> setter;
  if (!arguments["fset_item"].is_none())
    setter = accessor(arguments["fset_item"], arguments["extra_set_item_params"]);
  return lazy_transform_params(module, getter, setter, context);
}

template <Module (*pass)(const Module&, FaultNotes)>
Module on_public_functions(const Module& module, Arguments /*none*/, PassContext& context) {
  const auto is_open = [](const Global& global) {
    return global.function->as<Function>() && is_public(global.function);
  };
  if (std::ranges::none_of(module.functions(), is_open))
    context.remark({}, "no Relax function is public, and a private one keeps its signature");
  return pass(module, context);
}

}  // namespace

std::vector<PassRecord> parameters_records() {
  return {
      {.name = "UpdateParamStructInfo",
       .other_names = {"UpdateParamType"},
       .summary = "Gives parameters new types, and infers the rest again.",
       .idle = "no parameter is given a type that it does not have already",
       .parameters = {{"sinfo_func", Type::StructInfoTable, "The new type for each parameter name.",
                       "", R"({"x": R.Tensor((2, 8), "float32")})"}},
       .opt_level = 1,
       .run = update_params},
      {.name = "BindParams",
       .summary = "Replaces parameters by constants.",
       .idle = "no parameter is given a value",
       .parameters = {{"func_name", Type::String, "The function to change.", "", R"("main")"},
                      {"params", Type::Value, "The constant for each parameter name.", "",
                       params_example}},
       .run = bind_to_constants},
      {.name = "BindSymbolicVars",
       .summary = "Replaces symbolic sizes by numbers.",
       .idle = "no size is given a value",
       .parameters = {{"binding_map", Type::Value, "The number for each size's name.", "",
                       sizes_example},
                      {"func_name", Type::String, "The function to change; None for all.", "None",
                       R"("main")"}},
       .opt_level = 1,
       .context_name = "relax.BindSymbolicVars",
       .run = bind_to_sizes},
      {.name = "BundleModelParams",
       .summary = "Takes a function's weights as one tuple.",
       .parameters = {{"param_tuple_name", Type::String,
                       "The tuple's name, in place of model_params.", "None", R"("weights")"}},
       .opt_level = 1,
       .run = bundle},
      {.name = "LiftTransformParams",
       .summary = "Moves work on the weights alone into a function that runs once.",
       .parameters =
           {{"shared_transform", Type::Value,
             "True for one transform that all functions share, or the names of those that do.",
             "False"}},
       .run = lift},
      {.name = "LazyGetInput",
       .summary = "Asks a callback for each weight when it is needed.",
       .run = on_public_functions<lazy_get_input>},
      {.name = "LazySetOutput",
       .summary = "Hands each result to a callback as soon as it is ready.",
       .run = on_public_functions<lazy_set_output>},
      {.name = "LazyTransformParams",
       .summary = "Makes a transform of the weights load, store and free them one at a time.",
       .parameters = {{"fget_item", Type::Value, "The runtime function that loads a weight.",
                       R"("get_item")"},
                      {"fset_item", Type::Value,
                       "The one that stores a result; None to return them.", R"("set_item")"},
                      {"extra_get_item_params", Type::Value,
                       "New parameters to pass to fget_item first.", "None", extras_example},
                      {"extra_set_item_params", Type::Value,
                       "New parameters to pass to fset_item first.", "None", extras_example}},
       .after = {"LiftTransformParams", "ToNonDataflow"},
       .run = make_lazy},
      {.name = "AttachAttrLayoutFreeBuffers",
       .summary = "Tells each kernel which of its inputs are weights, whose layout is free.",
       .after = {"LegalizeOps"},
       .run = plain<attach_attr_layout_free_buffers>},
      {.name = "SplitLayoutRewritePreproc",
       .summary = "Moves a tuned kernel's repacking of its weights into a kernel of its own.",
       .run = plain<split_layout_rewrite_preproc>},
  };
}

}  // namespace relax::passes
