#include "core/driver/pipeline/pass_arguments.h"

#include "core/passes/parameters/parameters.h"

namespace relax {
namespace {

using script::Value;

void check_argument(PassParameter::Type type, const Value& value) {
  using Type = PassParameter::Type;
  if (type == Type::Bool) value.to_bool();
  if (type == Type::Int) value.to_int();
  if (type == Type::String) value.to_string();
  if (type == Type::Strings) strings_in(value);
  if (type == Type::Callback && (value.as<Name>() || value.as<script::Items>()))
    fail_at(value.range,
            "it takes a callback; to leave that out, give the later arguments by name");
  if (type == Type::Callback && !value.as<const Object*>() && !value.as<script::Dict>())
    unsupported_at(value.range, "Python callbacks are not supported");
  if (type == Type::StructInfoTable && !value.as_object<passes::ParamTypeCallback>()) {
    const auto* table = value.as<script::Dict>();
    if (!table)
      value.fail_expecting(
          R"(a table by parameter name, such as {"x": R.Tensor((2, 8), "float32")})");
    for (const Value& sinfo : table->values) sinfo.to_sinfo();
  }
}

Value with_index_maps(const Value& value, script::Evaluator& pipeline) {
  const auto each = [&](List<Value> values) {
    return map_each(values, [&](const Value& item) { return with_index_maps(item, pipeline); });
  };
  Value read = value;
  if (value.as<script::Lambda>()) read = pipeline.to_index_map(value);
  if (const auto* list = value.as<script::Items>())
    read = script::Items{each(list->values), list->is_list};
  if (const auto* table = value.as<script::Dict>())
    read = script::Dict{table->keys, each(table->values)};
  read.range = value.range;
  return read;
}

}  // namespace

PassArguments read_pass_arguments(const PassRecord& record, script::Arguments& arguments,
                                  script::Evaluator& pipeline,
                                  FunctionRef<Value(const Value&)> as_pass) {
  PassArguments read;
  for (const PassParameter& parameter : record.parameters) {
    const auto given = parameter.fallback.empty() ? arguments.required(parameter.name)
                                                  : arguments.given(parameter.name);
    if (!given) continue;
    Value& value = read.values[parameter.name] = *given;
    if (value.is_none() && parameter.fallback == "None") continue;
    if (parameter.type == PassParameter::Type::Pass) value = as_pass(value);
    if (parameter.type == PassParameter::Type::IndexMaps) value = with_index_maps(value, pipeline);
    try {
      check_argument(parameter.type, value);
    } catch (Diagnostic& error) {
      error.message = cat("bad ", parameter.name, " for ", record.name, ": ", error.message);
      throw;
    }
  }
  return read;
}

}  // namespace relax
