// A paste often has its module, or its passes, in a function that nothing calls: a test, a factory,
// a `main`. Such a function is called after the script has ended.

#include "core/library/bindings.h"
#include "core/library/error_of.h"
#include "core/python/iteration.h"
#include "core/python/subscripts.h"
#include "core/python/walk.h"
#include "core/script/read/detect_dialect.h"

namespace relax::library {
namespace {

using python::Parameter;
using python::Statement;

// Where `parametrize` leaves the first case, among a function's attributes.
constexpr std::string_view first_case = "<case>";

bool is_test(const Statement& def) {
  return def.kind == Statement::Kind::Def && def.name.starts_with("test");
}

bool needs_arguments(const Statement& def) {
  return std::ranges::any_of(def.parameters, [](const Parameter& parameter) {
    return !parameter.fallback && parameter.form <= Parameter::Form::KeywordOnly;
  });
}

Value parametrize(Arguments& a) {
  const Value written = a.required("argnames");
  const Values names =
      written.is_string()
          ? all_items(a.python, a.python.call_method(
                                    a.python.call_method(written, "replace", {",", " "}), "split"))
          : all_items(a.python, written);
  const Value first = python::Cursor(a.python, a.required("argvalues")).next().value_or(Value());
  a.ignore_rest();
  const SourceRange place = first.range.value_or(a.python.place);
  return python::closure([names, first, place](Arguments& inner) {
    const Value test = inner.required("function");
    auto* function = (test.unknown() ? test.unknown()->stand_in : test).as<python::Function>();
    if (!function) return test;
    if (!function->attributes.find(first_case))
      function->attributes.set(first_case, make_object<python::Dict>());
    auto& values = function->attributes.find(first_case)->expect<python::Dict>("a dictionary");
    for (size_t i = 0; i < names.size(); ++i) {
      Value value = names.size() == 1 ? first : item_of(inner.python, first, i);
      value.range = place;
      values.set(inner.python, names[i], value);
    }
    return test;
  });
}

Value first_parameter(Arguments& a) {
  const Values values = a.rest();
  a.ignore_rest();
  return values.empty() ? Value() : values[0];
}

constexpr Member marks[] = {{"parametrize", parametrize}};
constexpr Member tvm_testing[] = {{"parameter", first_parameter}};

constexpr python::Namespace namespaces[] = {
    python::module("pytest"),
    python::module("pytest.mark", marks),
    python::module("tvm.testing", tvm_testing),
    python::alias("tvm.ir.base", "tvm.ir"),
};

}  // namespace

python::Namespaces testing() { return namespaces; }

bool holds_tvmscript(python::Statements block) {
  bool found = false;
  for (const Statement* outer : block) {
    for_each_statement(*outer, [&](const Statement& statement) {
      found = found || script::is_tvmscript(statement);
      return !found;
    });
  }
  return found;
}

void Host::call_unasked(python::Function& function) {
  const Statement& def = function.def;
  const Value* cases = function.attributes.find(first_case);
  Arguments arguments(*this, def.name);
  for (const Parameter& parameter : def.parameters) {
    if (parameter.form > Parameter::Form::KeywordOnly) continue;
    place = parameter.range;
    const Value* given = cases && cases->as<python::Dict>()
                             ? cases->as<python::Dict>()->find(parameter.name)
                             : nullptr;
    if (given)
      warn({Severity::Note, given->range,
            cat("of the test's cases, this one gives ", parameter.name), codes::taken});
    if (!given && parameter.fallback) continue;
    // As a fixture of pytest does.
    if (!given && is_test(def)) given = function.closure->find(parameter.name);
    python::Unknown& missing = unknown(
        cat(def.name, " needs ", parameter.name, ", and nothing calls it; add a call such as ",
            def.name, "(", parameter.name, "=...) below it"),
        {});
    missing.explains_itself = true;
    arguments.keywords.push_back(
        {parameter.name, given && !given->as<python::Function>() ? *given : &missing});
  }
  place = def.range;
  const ScopedValue outside(history.around, history.around);
  const auto error = error_of(def.range, [&] { call(&function, arguments); });
  if (error && error->code == codes::past_budget) throw Diagnostic(*error);
  if (error) transcript.lacks.push_back(*error);
}

void Host::explore(python::Statements script) {
  const ScopedValue exploring(history.is_exploring, true);
  const bool seeks_passes =
      transcript.outputs.empty() &&
      std::ranges::all_of(history.stages(), [](const Stage& stage) { return !stage.earlier; });
  // A class of tests often has a base that we do not know, so its body has not run.
  for (const Statement* statement : script) {
    const Value* type =
        statement->kind == Statement::Kind::Class ? scope->find(statement->name) : nullptr;
    for (const Statement* member :
         type && type->unknown() ? statement->body : python::Statements()) {
      if (is_test(*member)) functions_.push_back(&make_function(*member));
    }
  }
  // One that needs no arguments may call the others with theirs. Calling any may define more.
  for (const bool takes_any : {false, true}) {
    for (size_t i = 0; i < functions_.size(); ++i) {  // NOLINT(modernize-loop-convert)
      python::Function& function = *functions_[i];
      const bool is_entry = is_test(function.def) ||
                            (!needs_arguments(function.def) && contains(script, &function.def));
      const bool has_module = holds_tvmscript(function.def.body);
      spend(function.def.text.size() / python::letters_per_step);
      if (function.was_called || (!takes_any && !is_entry)) continue;
      if (has_module || (is_entry && seeks_passes)) call_unasked(function);
    }
  }
  modules.finish();
}

}  // namespace relax::library
