// A group runs as one call, so its bindings have to become neighbours.
#pragma once

#include <optional>
#include <vector>

#include "core/analysis/dependencies.h"

namespace relax::fusion {

struct Group {
  Positions members;  // Ascending.
  // The members whose values are needed outside the group: the block's outputs, and then the rest
  // in the order that they first are.
  Positions outputs;
};

// Bindings with equal `labels`, which are positions, form a group. The groups come in the order of
// their first members, except that each follows what it depends on. Gives nothing where two groups
// would each have to follow the other.
std::optional<std::vector<Group>> schedule_groups(const BindingBlock& block,
                                                  const std::vector<Dependencies>& dependencies,
                                                  const Positions& labels);

}  // namespace relax::fusion
