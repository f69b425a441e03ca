// The passes that a script applies, as pipeline text.
#pragma once

#include <vector>

#include "core/script/pasted/excerpt.h"
#include "core/script/pasted/trace.h"

namespace relax::script {

// Those that lead to `last`. The `notes` get what was taken and what was skipped.
Excerpt pipeline_up_to(const Stage* last, const Excerpt& code, const Trace& trace,
                       std::vector<Diagnostic>& notes);

}  // namespace relax::script
