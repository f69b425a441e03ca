// What JavaScript sees of the core. The JSON follows wasm/src/types.ts.

#include <emscripten/bind.h>

#include <array>
#include <nlohmann/json.hpp>

#include "core/driver/check.h"
#include "core/driver/run.h"
#include "core/driver/source_text.h"
#include "core/ops/registry.h"
#include "core/passes/table.h"
#include "core/script/print/printer.h"
#include "core/support/limits.h"

namespace relax {
namespace {

using nlohmann::json;

// A message may quote text that is not UTF-8, through an escape in a string.
std::string to_text(const json& value) {
  return value.dump(-1, ' ', false, json::error_handler_t::replace);
}

json range_in(const SourceText& source, size_t begin, size_t end) {
  return {{"from", source.utf16_offset(begin)}, {"to", source.utf16_offset(end)}};
}

std::string list_passes() {
  static constexpr std::array type_names{
      "bool", "int", "string", "strings", "pass", "struct_info_table", "value"};
  return to_text(map_each(all_passes(), [](const PassRecord& record) {
    json arguments = json::array();
    for (const PassParameter& parameter : record.parameters) {
      if (parameter.type == PassParameter::Type::Callback) continue;
      arguments.push_back(
          {{"name", parameter.name},
           {"type", type_names.at(static_cast<size_t>(parameter.type))},
           {"summary", parameter.summary},
           {"default", parameter.fallback.empty() ? json() : json(parameter.fallback)},
           {"example", parameter.example.empty() ? parameter.fallback : parameter.example}});
    }
    const char* language = record.run_on_relay ? "relay" : "relax";
    return json{{"name", record.name},
                {"language", record.run && record.run_on_relay ? "both" : language},
                {"group", record.group},
                {"summary", record.summary},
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

class BoundRun {
 public:
  BoundRun(std::string module_text, std::string pipeline_text)
      : module_text_(std::move(module_text)), pipeline_text_(std::move(pipeline_text)) {}

  std::string summary() const {
    static constexpr std::array status_names{"changed", "unchanged", "failed", "skipped"};
    const auto steps = map_each(run_.steps(), [&](const Step& step) {
      json entry = range_in(pipeline_, step.range.begin, step.range.end);
      entry.update({{"name", step.name},
                    {"status", status_names.at(static_cast<size_t>(step.status))},
                    {"diagnostics", describe(step.diagnostics)},
                    {"printed", step.printed},
                    {"milliseconds", step.milliseconds}});
      return entry;
    });
    const json errors = run_.error() ? describe({*run_.error()}) : json::array();
    return to_text({{"ok", !run_.error()},
                    {"language", run_.language() == Language::Relay ? "relay" : "relax"},
                    {"diagnostics", errors},
                    {"dialect", script::name_of(run_.dialect())},
                    {"steps", steps}});
  }

  std::string text(unsigned state, bool show_meta, const std::string& dialect) {
    script::Printed printed = run_.print(state, show_meta, script::dialect_named(dialect));
    print_error_ = printed.error;
    return std::move(printed.text);
  }

  // Of the latest `text`.
  std::string print_errors() const {
    return to_text(print_error_ ? describe({*print_error_}) : json::array());
  }

  std::string spans(unsigned state, bool show_meta, const std::string& dialect) const {
    const script::Printed printed = run_.print(state, show_meta, script::dialect_named(dialect));
    const SourceText output(printed.text);
    return to_text(map_each(printed.spans, [&](const script::PrintedSpan& span) {
      json entry = range_in(output, span.begin, span.end);
      entry["origins"] = map_each(span.origins.ranges(), [&](SourceRange origin) {
        return range_in(module_, origin.begin, origin.end);
      });
      return entry;
    }));
  }

  std::string check(const std::string& options_text) const {
    static constexpr std::array verdict_names{"same", "not comparable", "differs"};
    const json given = json::parse(options_text);
    ExecuteOptions options;
    if (given.contains("entry")) options.entry = given["entry"].get<std::string>();
    given["seed"].get_to(options.inputs.seed);
    given["sizes"].get_to(options.inputs.sizes);
    given["values"].get_to(options.inputs.values);
    const ValueCheck check = check_values(run_, options);
    const auto errors = [&](const std::optional<Diagnostic>& error) {
      return error ? describe({*error}) : json::array();
    };
    const auto states = map_each(check.states, [&](const CheckedState& state) {
      return json{{"verdict", verdict_names.at(static_cast<size_t>(state.verdict))},
                  {"reason", state.reason},
                  {"diagnostics", errors(state.error)},
                  {"outputs", state.outputs}};
    });
    const std::optional<size_t> first = check.first_difference();
    return to_text({{"diagnostics", errors(check.error)},
                    {"states", states},
                    {"stepsCompared", check.steps_compared()},
                    {"firstDifference", first ? json(*first) : json()}});
  }

 private:
  json describe(const std::vector<Diagnostic>& diagnostics) const {
    return map_each(diagnostics, [&](const Diagnostic& diagnostic) {
      const SourceRange range = diagnostic.range.value_or(SourceRange());
      const bool in_module = range.source == Source::Module;
      const SourceText& source = in_module ? module_ : pipeline_;
      json entry = range_in(source, range.begin, range.end);
      entry.update({{"severity", name_of(diagnostic.severity)},
                    {"source", in_module ? "module" : "passes"},
                    {"line", source.line_of(range.begin)},
                    {"column", source.column_of(range.begin)},
                    {"message", diagnostic.message}});
      return entry;
    });
  }

  std::optional<Diagnostic> print_error_;
  std::string module_text_;
  std::string pipeline_text_;
  SourceText module_{module_text_};
  SourceText pipeline_{pipeline_text_};
  Run run_{module_text_, pipeline_text_};
};

}  // namespace

EMSCRIPTEN_BINDINGS(relax) {
  emscripten::function("listPasses", &list_passes);
  emscripten::function("listOperators", &list_operators);
  emscripten::function("maxInputBytes", &max_input_bytes);
  emscripten::class_<BoundRun>("Run")
      .constructor<std::string, std::string>()
      .function("summary", &BoundRun::summary)
      .function("check", &BoundRun::check)
      .function("text", &BoundRun::text)
      .function("printErrors", &BoundRun::print_errors)
      .function("spans", &BoundRun::spans);
}

}  // namespace relax
