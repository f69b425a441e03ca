#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "core/passes/pass.h"

namespace relax {

// One application of a pass, under the PassContext around it.
struct PlannedStep {
  Pass pass;
  PassOptions options;
  bool is_enabled = true;
  // Its record's, where the text names the pass. Most steps of get_pipeline have nothing to do.
  std::string_view idle{};
};

struct Pipeline {
  std::vector<PlannedStep> steps;
  std::vector<Diagnostic> warnings;
  std::vector<std::unique_ptr<Object>> objects;  // What the steps' arguments point to.
};

// The steps of a pipeline written as TVM's users write one, with each Sequential spread out. The
// text is parsed, never executed.
Pipeline read_pipeline(std::string_view text, const Definitions& definitions, bool for_relay);

// Lists the passes that take a Relay module, for the end of a message.
std::string relay_passes_hint();

}  // namespace relax
