#pragma once

#include "core/library/invocation.h"
#include "core/schedule/schedule.h"

namespace relax {

// One application of a pass or of a primitive, or one change that a script made to a module in another way.
struct Step {
  // Skipped: switched off by a PassContext, or not reached because an earlier step failed.
  enum class Status : uint8_t { Changed, Unchanged, Failed, Skipped };

  bool has_run() const { return status == Status::Changed || status == Status::Unchanged; }

  std::string name;
  SourceRange range;  // In the pipeline's text, or in the script that applied it.
  Invocation invocation{};
  Status status = Status::Skipped;
  std::vector<Diagnostic> diagnostics{};  // Each has a range.
  std::string printed{};                  // By PrintIR.
  double milliseconds = 0;
  std::vector<schedule::RuleTrace> traces{};
  bool is_primitive = false;
  bool is_edit = false;  // No pass made it, so no pipeline can repeat it.
};

}  // namespace relax
