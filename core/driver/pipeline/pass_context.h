// The arguments of `with PassContext(...)`.
#pragma once

#include <vector>

#include "core/passes/pass.h"
#include "core/script/read/evaluator.h"

namespace relax {

// What is not given stays as in `defaults`.
PassOptions read_pass_context(script::Arguments& arguments, const PassOptions& defaults,
                              std::vector<Diagnostic>& warnings);

}  // namespace relax
