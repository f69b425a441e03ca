// Says why a call did not join the calls that use it.
#pragma once

#include "core/passes/fusion/fuse_ops/graph.h"
#include "core/passes/pass.h"

namespace relax::fusion {

// `leaders` has the last node of each node's group.
void explain(const BindingBlock& block, const Graph& graph, const Positions& leaders,
             size_t max_size, PassContext& context);

}  // namespace relax::fusion
