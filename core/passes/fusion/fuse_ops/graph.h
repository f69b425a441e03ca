// First stage: a dataflow block as a graph of what kind of work feeds what.
#pragma once

#include <unordered_set>
#include <vector>

#include "core/analysis/dependencies.h"
#include "core/analysis/op_pattern.h"

namespace relax::fusion {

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

}  // namespace relax::fusion
