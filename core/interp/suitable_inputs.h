// Inputs on which a mistake shows: within each operator's domain, and scaled so that a deep model
// neither saturates nor fades.
#pragma once

#include "core/interp/runtime_functions.h"

namespace relax::interp {

// Runs a function on `arguments`, with `runtime`.
using TrialRun = FunctionRef<void(const Values& arguments, Runtime& runtime)>;

// Changes the elements of `inputs` to suit the function, but not of those that `is_given`. It is run
// once, and again each time that this shows an input to be outside a domain.
void make_suitable(const Values& inputs, const std::vector<bool>& is_given, uint32_t seed,
                   TrialRun run, Budget& budget);

}  // namespace relax::interp
