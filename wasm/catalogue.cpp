// The passes, operators and limits, for pickers and completion.

#include <emscripten/bind.h>

#include "core/ops/registry.h"
#include "core/passes/table.h"
#include "core/script/print/printer.h"
#include "core/support/limits.h"
#include "wasm/json.h"

namespace relax {
namespace {

const char* name_of(PassParameter::Type type) {
  using enum PassParameter::Type;
  switch (type) {
    case Bool: return "bool";
    case Int: return "int";
    case String: return "string";
    case Strings: return "strings";
    case Pass: return "pass";
    case StructInfoTable: return "struct_info_table";
    case Rules: return "rules";
    default: return "value";
  }
}

std::string list_passes() {
  return to_text(map_each(all_passes(), [](const PassRecord& record) {
    json arguments = json::array();
    for (const PassParameter& parameter : record.parameters) {
      if (parameter.type == PassParameter::Type::Callback) continue;
      arguments.push_back(
          {{"name", parameter.name},
           {"position", &parameter - record.parameters.data()},
           {"type", name_of(parameter.type)},
           {"summary", parameter.summary},
           {"default", parameter.fallback.empty() ? json() : json(parameter.fallback)},
           {"example", parameter.example.empty() ? parameter.fallback : parameter.example}});
    }
    const char* language = record.run_on_relay ? "relay" : "relax";
    return json{
        {"name", record.name},
        {"language", (record.run || record.stages) && record.run_on_relay ? "both" : language},
        {"group", record.group},
        {"summary", record.summary},
        {"package", record.package},
        {"needsTarget", record.needs_target},
        {"arguments", arguments},
        {"after", record.after}};
  }));
}

// As Python would give it: `(data, axis=-1)`.
std::string signature_of(const Op& op) {
  script::ModuleUses uses;
  script::Printer printer(uses, dtypes::int64);
  std::vector<std::string> parameters;
  const auto add = [&](std::string_view name, const std::optional<Attr>& fallback) {
    parameters.push_back(fallback ? cat(name, "=", printer.attr(*fallback)) : std::string(name));
  };
  for (const Input& input : op.inputs) add(input.name, input.fallback);
  if (op.is_variadic) parameters.emplace_back("*args");
  for (const AttrSpec& attr : op.attrs) add(attr.name, attr.fallback);
  return cat("(", join(parameters), ")");
}

std::string list_operators() {
  return to_text(map_each(all_ops(), [](const Op* op) {
    return json{{"name", op->name}, {"signature", signature_of(*op)}, {"summary", op->summary}};
  }));
}

unsigned max_input_bytes() { return limits::input_bytes; }

}  // namespace

EMSCRIPTEN_BINDINGS(catalogue) {
  emscripten::function("listPasses", &list_passes);
  emscripten::function("listOperators", &list_operators);
  emscripten::function("maxInputBytes", &max_input_bytes);
}

}  // namespace relax
