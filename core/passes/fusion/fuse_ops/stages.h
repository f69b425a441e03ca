// The stages of FuseOps, in the order that they run.
#pragma once

#include <unordered_set>
#include <vector>

#include "core/analysis/dependencies.h"
#include "core/analysis/op_pattern.h"
#include "core/passes/pass.h"

namespace relax::fusion {

// graph.cpp: a dataflow block as a graph of what kind of work feeds what.

struct Node {
  OpPattern kind;
  Positions users;  // Ascending, each once.
  // The value has to exist in memory, so no group goes on from it to its users.
  bool ends_group;
};

// A node for each binding.
using Graph = std::vector<Node>;
using Weights = std::unordered_set<Expr>;

// A match_cast does not count as a user: a group may go on past it, and return what it reads as a
// second result.
Graph build_graph(const Module& module, const Weights& weights, const BindingBlock& block,
                  const std::vector<Dependencies>& dependencies);

// Ends a group wherever a binding depends on it in a way that the graph's edges do not show. No
// two groups can then depend on each other.
void end_groups_at_hidden_dependencies(Graph& graph, const BindingBlock& block,
                                       const std::vector<Dependencies>& dependencies);

// partition.cpp: which nodes of the graph share a group.

// For each node, the last node of its group. `max_size` limits the nodes in a group.
Positions partition(const Graph& graph, size_t max_size);

// explain.cpp: says why a call did not join the calls that use it.

// `leaders` has the last node of each node's group.
void explain(const BindingBlock& block, const Graph& graph, const Positions& leaders,
             size_t max_size, PassContext& context);

}  // namespace relax::fusion
