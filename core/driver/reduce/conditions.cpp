#include "core/driver/check.h"
#include "core/driver/reduce.h"
#include "core/driver/run.h"

namespace relax {
namespace {

using IsWanted = bool (*)(const Diagnostic&);

bool is_error(const Diagnostic& said) { return said.severity == Severity::Error; }
bool tells_of_ill_formed(const Diagnostic& said) { return said.code == codes::ill_formed; }

Run run_of(const Reproducer& input) {
  return Run(input.module, input.pipeline, input.definitions, input.module_name);
}

Run first_run_of(const Reproducer& start) {
  Run run = run_of(start);
  if (run.error()) throw Diagnostic(*run.error());
  if (run.language() == Language::Relay) unsupported("reducing is not supported for Relay");
  return run;
}

// Without its digits, since sizes and numbered names change as the module shrinks.
std::string kind_of(std::string message) {
  std::erase_if(message, [](char letter) { return letter >= '0' && letter <= '9'; });
  return message;
}

// The first message of a step that `is_wanted`, or empty.
std::string first_message(const Run& run, IsWanted is_wanted) {
  for (const Step& step : run.steps()) {
    const auto found = std::ranges::find_if(step.diagnostics, is_wanted);
    if (found != step.diagnostics.end()) return kind_of(found->message);
  }
  return "";
}

Condition says_the_same(const Run& first, IsWanted is_wanted, std::string_view otherwise) {
  const std::string message = first_message(first, is_wanted);
  if (message.empty()) fail(otherwise, ", so there is nothing to keep");
  return [=](const Reproducer& candidate) {
    return first_message(run_of(candidate), is_wanted) == message;
  };
}

}  // namespace

Condition fails_as(const Reproducer& start) {
  return says_the_same(first_run_of(start), is_error, "no pass fails");
}

Condition is_ill_formed_as(const Reproducer& start) {
  return says_the_same(first_run_of(start), tells_of_ill_formed,
                       "no pass leaves the module ill-formed");
}

Condition goes_wrong_as(const Reproducer& start) {
  const Run first = first_run_of(start);
  return says_the_same(first, first.succeeded() ? tells_of_ill_formed : is_error,
                       "no pass fails or leaves the module ill-formed");
}

Condition differs_as(const Reproducer& start, const ExecuteOptions& options) {
  const ValueCheck check = check_values(first_run_of(start), options);
  if (check.error) throw Diagnostic(*check.error);
  if (check.first_difference()) return has_differing_values(options);
  const auto unjudged =
      std::ranges::find(check.states, CheckedState::Verdict::NotComparable, &CheckedState::verdict);
  if (unjudged != check.states.end())
    fail("no step that can be compared changes the values; ", unjudged->reason);
  fail("no step changes the values, so there is nothing to keep");
}

Condition has_differing_values(const ExecuteOptions& options) {
  return [options](const Reproducer& candidate) {
    return check_values(run_of(candidate), options).first_difference().has_value();
  };
}

Condition prints(std::string text) {
  return [text = std::move(text)](const Reproducer& candidate) {
    const Run run = run_of(candidate);
    return run.succeeded() && run.print(run.steps().size()).text.find(text) != std::string::npos;
  };
}

}  // namespace relax
