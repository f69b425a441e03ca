#include "core/driver/report.h"

#include <utility>

#include "core/driver/reduce/test_command.h"
#include "core/driver/source_text.h"

namespace relax {
namespace {

Condition condition_for(const Reproducer& start, const ReportOptions& options,
                        const std::string& test) {
  if (!test.empty()) return passes_test(test);
  return options.check ? differs_as(start, *options.check) : goes_wrong_as(start);
}

// As comments, so that the messages stay a pipeline.
std::string notes_on_idle_flags(const ReportOptions& options, const std::string& test) {
  std::string notes;
  const auto note = [&](bool is_given, std::string_view flag, std::string_view with) {
    if (is_given) notes += cat("# ", flag, " has no effect with ", with, "\n");
  };
  note(options.dialect.has_value(), "--dialect", "--reduce");
  note(options.print_after_all, "--print-after-all", "--reduce");
  note(options.all_notes, "--all-notes", "--reduce");
  note(options.time, "--time", "--reduce");
  note(options.execute.has_value(), "--run", "--reduce");
  note(options.check && !test.empty(), "--check", "--test");
  return notes;
}

}  // namespace

Report reduce_and_report(const NamedText& module, const NamedText& pipeline,
                         const ReportOptions& options, const std::string& test) {
  const Reproducer start{module.text, pipeline.text, options.module_name};
  std::string told;
  const auto tell = [&](const Reduction& so_far) {
    const std::string line = cat("# so far: ", counted(so_far.bindings, "binding"), " and ",
                                 so_far.passes, so_far.passes == 1 ? " pass\n" : " passes\n");
    if (options.on_progress && std::exchange(told, line) != line) options.on_progress(line);
  };
  try {
    const Reduction reduction = reduce(start, condition_for(start, options, test), tell);
    const std::string& passes = reduction.smallest.pipeline;
    return {true, cat(reduction.smallest.module, "\n"),
            cat(notes_on_idle_flags(options, test), passes,
                passes.empty() || passes.ends_with('\n') ? "" : "\n",
                "# bindings: ", reduction.bindings, ", passes: ", reduction.passes,
                ", tests: ", reduction.tests, "\n")};
  } catch (Diagnostic& error) {
    error.range = error.range.value_or(SourceRange());
    const NamedText& file = error.range->source == Source::Pipeline ? pipeline : module;
    return {.messages = SourceText(file.text).format(error, file.name)};
  }
}

}  // namespace relax
