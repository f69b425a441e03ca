#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "core/driver/pipeline/invocation.h"
#include "core/passes/pass.h"

namespace relax {

// One application of a pass, under the PassContext around it.
struct PlannedStep {
  Pass pass;
  PassOptions options;
  Invocation invocation;
  bool is_written = true;  // In the text, rather than brought in by another pass.
};

struct Pipeline {
  std::vector<PlannedStep> steps;
  std::vector<StepGroup> groups;
  std::vector<Diagnostic> warnings;
  std::vector<std::unique_ptr<Object>> objects;  // What the steps' arguments point to.
};

// The steps of a pipeline written as TVM's users write one, with each Sequential spread out. The
// text is parsed, never executed.
Pipeline read_pipeline(std::string_view text, const Definitions& definitions, bool for_relay);

// A script's own passes run in place of such a text.
inline bool is_blank_pipeline(std::string_view text) {
  return text.find_first_not_of(" \t\r\n") == std::string_view::npos;
}

}  // namespace relax
