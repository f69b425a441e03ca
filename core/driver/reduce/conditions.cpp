#include "core/driver/check.h"
#include "core/driver/reduce.h"
#include "core/driver/run.h"

namespace relax {
namespace {

// Without its digits, since sizes and numbered names change as the module shrinks.
std::string kind_of(std::string message) {
  std::erase_if(message, [](char letter) { return letter >= '0' && letter <= '9'; });
  return message;
}

// The first message of a step that `is_wanted`, or empty.
std::string first_message(const Run& run, bool (*is_wanted)(const Diagnostic&)) {
  for (const Step& step : run.steps()) {
    const auto found = std::ranges::find_if(step.diagnostics, is_wanted);
    if (found != step.diagnostics.end()) return kind_of(found->message);
  }
  return "";
}

Condition says_the_same(const Reproducer& start, bool (*is_wanted)(const Diagnostic&),
                        std::string_view otherwise) {
  const Run run(start.module, start.pipeline, {}, start.module_name);
  if (run.error()) throw Diagnostic(*run.error());
  const std::string message = first_message(run, is_wanted);
  if (message.empty()) fail(otherwise);
  return [=](const Reproducer& candidate) {
    return first_message(Run(candidate.module, candidate.pipeline, {}, candidate.module_name),
                         is_wanted) == message;
  };
}

}  // namespace

Condition fails_as(const Reproducer& start) {
  return says_the_same(
      start, [](const Diagnostic& said) { return said.severity == Severity::Error; },
      "no pass fails, so there is no error to keep");
}

Condition is_ill_formed_as(const Reproducer& start) {
  return says_the_same(
      start, [](const Diagnostic& said) { return said.message.starts_with(ill_formed_after); },
      "no pass fails or leaves the module ill-formed, so there is nothing to keep");
}

Condition has_differing_values(const ExecuteOptions& options) {
  return [options](const Reproducer& candidate) {
    const Run run(candidate.module, candidate.pipeline);
    return !run.error() && check_values(run, options).first_difference().has_value();
  };
}

Condition prints(std::string text) {
  return [text = std::move(text)](const Reproducer& candidate) {
    const Run run(candidate.module, candidate.pipeline);
    return run.succeeded() && run.print(run.steps().size()).text.find(text) != std::string::npos;
  };
}

}  // namespace relax
