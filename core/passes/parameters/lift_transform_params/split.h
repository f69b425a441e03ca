// Second stage of LiftTransformParams: writes the transform, and what is left of its functions.
#pragma once

#include "core/passes/parameters/lift_transform_params/plan.h"

namespace relax::passes::lifting {

struct Halves {
  // Takes a tuple of the weights, and gives a tuple of what the members now take in their place.
  const Function* transform;
  std::vector<const Function*> remainders;  // One for each member.
};

Halves split(const Plan& plan, Name transform_name);

}  // namespace relax::passes::lifting
