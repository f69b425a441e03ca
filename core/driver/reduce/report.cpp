#include "core/driver/report.h"

#include "core/driver/reduce/test_command.h"
#include "core/driver/source_text.h"

namespace relax {
namespace {

Condition condition_for(const Reproducer& start, const ReportOptions& options,
                        const std::string& test) {
  if (!test.empty()) return passes_test(test);
  if (options.check) return has_differing_values(*options.check);
  const bool fails = !Run(start.module, start.pipeline, {}, start.module_name).succeeded();
  return fails ? fails_as(start) : is_ill_formed_as(start);
}

}  // namespace

Report reduce_and_report(const NamedText& module, const NamedText& pipeline,
                         const ReportOptions& options, const std::string& test) {
  const Reproducer start{module.text, pipeline.text, options.module_name};
  try {
    const Reduction reduction = reduce(start, condition_for(start, options, test));
    const std::string& passes = reduction.smallest.pipeline;
    return {true, cat(reduction.smallest.module, "\n"),
            cat(passes, passes.empty() || passes.ends_with('\n') ? "" : "\n",
                "# bindings: ", reduction.bindings, ", passes: ", reduction.passes,
                ", tests: ", reduction.tests, "\n")};
  } catch (Diagnostic& error) {
    error.range = error.range.value_or(SourceRange());
    const NamedText& file = error.range->source == Source::Pipeline ? pipeline : module;
    return {.messages = SourceText(file.text).format(error, file.name)};
  }
}

}  // namespace relax
