// Second stage: which nodes of the graph share a group.
#pragma once

#include "core/passes/fusion/fuse_ops/graph.h"

namespace relax::fusion {

// For each node, the last node of its group. `max_size` limits the nodes in a group.
Positions partition(const Graph& graph, size_t max_size);

}  // namespace relax::fusion
