#pragma once

#include <string_view>
#include <vector>

#include "core/passes/pass.h"

namespace relax {

// One application of a pass, under the PassContext around it.
struct PlannedStep {
  Pass pass;
  PassOptions options;
  bool is_enabled = true;
};

// The steps of a pipeline written as TVM's users write one, with each Sequential spread out. The
// text is parsed, never executed.
std::vector<PlannedStep> read_pipeline(std::string_view text);

}  // namespace relax
