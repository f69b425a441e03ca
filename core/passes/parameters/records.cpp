#include "core/passes/records.h"

#include "core/passes/parameters/parameters.h"

namespace relax::passes {
namespace {

Module update_params(const Module& module, Arguments arguments, PassContext& context) {
  const script::Value& given = arguments["sinfo_func"];
  if (const auto* callback = given.as_object<ParamTypeCallback>())
    return update_param_struct_info(module, callback->call);
  const script::Dict& table = *given.as<script::Dict>();
  std::vector<std::string_view> met;
  Module result = update_param_struct_info(module, [&](const Var* param) -> StructInfo {
    met.push_back(param->name);
    const auto* entry = std::ranges::find(table.keys, param->name);
    return entry == table.keys.end() ? nullptr
                                     : table.values[entry - table.keys.begin()].to_sinfo();
  });
  for (const Name name : table.keys) {
    if (!contains(met, name))
      context.remark({}, cat("no function has a parameter named ", name, did_you_mean(name, met)));
  }
  return result;
}

}  // namespace

std::vector<PassRecord> parameters_records() {
  return {
      {.name = "UpdateParamStructInfo",
       .summary = "Gives parameters new types, and infers the rest again.",
       .parameters = {{"sinfo_func", Type::StructInfoTable, "The new type for each parameter name.",
                       "", R"({"x": R.Tensor((2, 8), "float32")})"}},
       .opt_level = 1,
       .run = update_params},
  };
}

}  // namespace relax::passes
