// What becomes of the parts of a script that cannot be run.

#include "core/library/bindings.h"
#include "core/python/skipping.h"
#include "core/python/walk.h"
#include "core/script/pasted/outline.h"
#include "core/script/pasted/statements.h"

namespace relax::library {
namespace {

using python::Node;
using python::Statement;
using python::Unknown;

constexpr size_t most_notes = 1000;

// Whether a module might have come out otherwise, had the statement run.
bool bears_on_module(Host& host, const Statement& statement, const Unknown& cause) {
  if (cause.stand_in.as<ModuleObject>()) return true;
  bool names_pass = false;
  bool edits_module = false;
  const auto look = [&](const Node* node) {
    const Value* value = node->kind == Node::Kind::Name ? host.scope->find(node->text) : nullptr;
    const bool is_word = node->kind == Node::Kind::Name || node->kind == Node::Kind::Attribute;
    names_pass = names_pass || (value && is_pass(*value)) ||
                 (is_word && (find_pass(node->text) || node->text == "Sequential"));
    edits_module = edits_module || (value && value->as<ModuleObject>() && !statement.body.empty());
  };
  for_each_statement(statement, [&](const Statement& inner) {
    for_each_expression(inner, [&](const Node* node) { for_each_node(node, look); });
    return true;
  });
  return names_pass || edits_module;
}

bool would_show(const Statement& statement) {
  bool shows = false;
  for_each_expression(statement, [&](const Node* whole) {
    for_each_node(whole, [&](const Node* node) {
      shows = shows || (node->kind == Node::Kind::Attribute &&
                        (node->text == "show" || node->text == "script"));
    });
  });
  return shows;
}

}  // namespace

void Host::warn(Diagnostic warning) {
  if (warnings_->size() < most_notes) warnings_->push_back(std::move(warning));
}

void Host::note_fault(const Diagnostic& fault) {
  if (transcript.first_fault || history.is_exploring || open_tries > 0) return;
  transcript.first_fault = fault;
  transcript.outputs_before_fault = transcript.outputs.size();
}

// What follows would not be all that the script shows. Another library's `show` is no matter.
void Host::note_if_not_shown(const Statement& statement, const Unknown& cause) {
  const bool may_be_ir = cause.is_undefined_name || cause.cause.subject.starts_with("tvm") ||
                         cause.stand_in.as<ModuleObject>();
  if (may_be_ir && would_show(statement)) note_fault(cause.cause);
}

Value Host::skip_call(Unknown& cause, Arguments& arguments) {
  Value module;
  arguments.for_each([&](const Value& value) {
    if (module.is_none() && module_in(value)) module = module_in(value);
  });
  const Value result = Evaluator::skip_call(cause, arguments);
  return module.is_none() ? result : cause.standing_for(module);
}

void Host::on_skip(const Statement& statement, Unknown& cause) {
  // A mistake has been told where it was made.
  if (cause.is_mistake) return;
  if (in_pipeline() || history.running_on()) throw Diagnostic(cause.cause);
  // The line of a build has notes of its own.
  const SourceRange origin = cause.cause.range.value_or(SourceRange());
  const bool is_build = cause.cause.code == codes::taken && origin.begin >= statement.range.begin &&
                        origin.end <= statement.range.end;
  if (is_build || !skipped_.insert(&statement)) return;
  note_if_not_shown(statement, cause);
  const bool is_typo = cause.is_undefined_name && would_show(statement);
  warn({is_typo || bears_on_module(*this, statement, cause) ? Severity::Warning : Severity::Note,
        statement.range, cat("this is skipped: ", cause.cause.message), codes::skipped});
}

void Host::on_unknown_ir(const python::NeedsUnknown& error) {
  if (history.running_on() || reader_scope) throw Diagnostic(error);
  if (error.unknown->is_mistake) return;
  if (in_pipeline()) throw Diagnostic(error);
  note_fault(error);
  if (transcript.lacks.empty()) transcript.lacks.push_back(error);
}

std::optional<python::Statements> Host::choose_blindly(const Statement& branch, Unknown& cause) {
  const bool takes_first = holds_tvmscript(branch.body);
  if (in_pipeline() || (!takes_first && !holds_tvmscript(branch.otherwise))) return std::nullopt;
  warn({Severity::Note, branch.range,
        cat("this is taken to be ", takes_first ? "true" : "false",
            ", to reach the module: ", cause.cause.message),
        codes::taken});
  return takes_first ? branch.body : branch.otherwise;
}

// What we do not support ends one statement, and not the script.
void Host::around(const Statement& statement, FunctionRef<void()> run) {
  const size_t open_contexts = outer_surroundings.size();
  BlockBuilder* const open_builder = block_builder;
  try {
    run();
  } catch (Diagnostic& error) {
    if (error.code != codes::not_supported || in_pipeline() || history.running_on()) throw;
    if (!error.range) error.range = place;
    note_fault(error);
    transcript.lacks.push_back(error);
    if (outer_surroundings.size() > open_contexts)
      history.around = outer_surroundings[open_contexts];
    outer_surroundings.resize(open_contexts);
    use_builder(open_builder);
    spend(python::steps_per_throw);
    Unknown& cause = unknown("");
    cause.cause = error;
    cause.is_mistake = true;
    skip_statement(*this, statement, cause);
  }
}

void Host::pass_over(const Diagnostic& error, std::string_view text) {
  if (script::mentions_tvmscript(text)) {
    note_fault(error);
    history.start({.name = "Module", .range = *error.range, .dialect = dialect, .error = error},
                  Module());
    return;
  }
  place = *error.range;
  Unknown& cause = unknown("a line above is not Python", {});
  bool is_code = false;
  script::for_each_dotted_name(text, [&](std::string_view dotted) {
    const std::string_view name = script::first_part(dotted);
    const Value* value = scope->find(name);
    const std::string_view after = text.substr(dotted.data() + dotted.size() - text.data());
    is_code = is_code || (after.starts_with('(') && (value || find_pass(dotted)));
    if (!value || !(after.starts_with('(') || after.starts_with('[') || after.starts_with(" =")))
      return;
    const Value old = *value;
    forget_all(*this, {old}, cause);
    if (after.starts_with(" =") && name == dotted) scope->set(name, cause.standing_for(old));
  });
  if (is_code) note_fault(error);
  warn({is_code ? Severity::Warning : Severity::Note, error.range,
        cat("this is skipped, as it is not Python: ", error.message), codes::skipped});
}

}  // namespace relax::library
