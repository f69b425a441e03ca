#include "core/driver/report.h"

#include <cmath>
#include <set>

#include "core/driver/check.h"
#include "core/driver/source_text.h"
#include "core/driver/stopwatch.h"
#include "core/passes/table.h"

namespace relax {
namespace {

constexpr size_t most_notes = 20;

// A model repeats itself, and so would the notes on it. Of many, only the first that differ are told.
void tell_briefly(const Step& step, FunctionRef<void(const Diagnostic&)> tell) {
  const bool has_many = step.diagnostics.size() > most_notes;
  std::set<std::string_view> told;
  size_t left_out = 0;
  for (const Diagnostic& diagnostic : step.diagnostics) {
    const bool is_told = !has_many || diagnostic.severity != Severity::Note ||
                         (told.size() < most_notes && told.insert(diagnostic.message).second);
    if (is_told) {
      tell(diagnostic);
    } else {
      ++left_out;
    }
  }
  if (left_out == 0) return;
  tell({Severity::Note, step.range,
        cat(step.name, " has more notes; --all-notes also prints the other ", left_out)});
}

// Tells of each step that is not the same, and says whether none differs.
bool tell_of_values(const Run& run, const ValueCheck& check,
                    FunctionRef<void(const Diagnostic&)> tell) {
  if (check.error) tell(*check.error);
  for (size_t i = 1; i < check.states.size(); ++i) {
    const CheckedState& state = check.states[i];
    const Step& step = run.steps()[i - 1];
    if (state.verdict == CheckedState::Verdict::Same) continue;
    const bool differs = state.verdict == CheckedState::Verdict::Differs;
    if (!differs && state.reason == check.states[i - 1].reason && i > 1) continue;
    tell({differs ? Severity::Error : Severity::Note, step.range,
          cat("step ", i, ", ", step.name,
              differs ? ", changes the values: " : ", is not comparable: ", state.reason)});
    if (state.error && state.error->range)
      tell({Severity::Note, state.error->range, "it stops here"});
  }
  return !check.error && !check.first_difference();
}

}  // namespace

Report run_and_report(const NamedText& module, const NamedText& pipeline,
                      const ReportOptions& options) {
  const Stopwatch stopwatch;
  const Run run(module.text, pipeline.text, {}, options.module_name);
  const double run_time = stopwatch.milliseconds();
  Report report{.succeeded = run.succeeded()};
  script::Printed result;
  if (report.succeeded && !options.execute)
    result = run.print(run.steps().size(), options.show_meta, options.dialect);
  const double total_time = stopwatch.milliseconds();

  const SourceText module_source(module.text);
  const SourceText pipeline_source(pipeline.text);
  const auto tell = [&](const Diagnostic& diagnostic) {
    const bool in_pipeline = diagnostic.range && diagnostic.range->source == Source::Pipeline;
    report.messages += in_pipeline ? pipeline_source.format(diagnostic, pipeline.name)
                                   : module_source.format(diagnostic, module.name);
  };
  if (run.error()) tell(*run.error());
  std::ranges::for_each(run.notes(), tell);
  for (size_t i = 0; i < run.steps().size(); ++i) {
    const Step& step = run.steps()[i];
    report.messages += step.printed;
    if (options.all_notes) {
      std::ranges::for_each(step.diagnostics, tell);
    } else {
      tell_briefly(step, tell);
    }
    if (!options.print_after_all) continue;
    if (step.status == Step::Status::Unchanged)
      report.messages += cat("# After ", step.name, ": unchanged\n");
    if (step.status == Step::Status::Changed) {
      report.messages += cat("# After ", step.name, ":\n",
                             run.print(i + 1, options.show_meta, options.dialect).text, "\n");
    }
  }
  if (result.error) {
    tell(*result.error);
    report.succeeded = false;
  } else {
    report.module = std::move(result.text);
  }
  std::optional<Execution> execution;
  if (report.succeeded && options.execute) {
    execution =
        run.language() == Language::Relay
            ? Execution{.error = Diagnostic(Severity::Error, {}, "running Relay is not supported")}
            : execute(run.module(run.steps().size()), *options.execute);
    report.module = execution->text;
    report.succeeded = !execution->error;
    if (execution->error) tell(*execution->error);
  }
  std::string tally;
  if (options.check && !run.error()) {
    const ValueCheck check = check_values(run, *options.check);
    report.succeeded = tell_of_values(run, check, tell) && report.succeeded;
    tally = cat(check.steps_compared(), " of ", run.steps().size(), " steps compared\n");
  }
  if (options.time) {
    const double parse_time = run.parse_milliseconds();
    report.messages += cat(
        "parse=", std::lround(parse_time), " passes=", std::lround(run_time - parse_time),
        " print=", std::lround(total_time - run_time), " total=", std::lround(total_time), "\n");
    if (execution) report.messages += cat("run=", std::lround(execution->milliseconds), "\n");
  }
  report.messages += tally;
  return report;
}

std::string pass_listing() {
  std::string listing;
  std::string_view group;
  for (const PassRecord& record : all_passes()) {
    if (group != record.group)
      listing += cat(listing.empty() ? "" : "\n", group = record.group, "\n");
    const auto parameters = map_each(record.parameters, [](const PassParameter& parameter) {
      return cat(parameter.name, parameter.fallback.empty() ? "" : "=", parameter.fallback);
    });
    listing += cat("  ", record.name, "(", join(parameters), ")\n      ", record.summary, "\n");
  }
  return listing;
}

}  // namespace relax
