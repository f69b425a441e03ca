// Says why a kernel call did not join the call that uses it.
#pragma once

#include <set>

#include "core/passes/fusion/fuse_ops/graph.h"
#include "core/passes/pass.h"

namespace relax::fusion {

class Explainer {
 public:
  explicit Explainer(PassContext& context) : context_(context) {}

  // `leaders` has the last node of each node's group. A model repeats itself, so each remark is
  // made once, and only the first few are.
  void explain(const BindingBlock& block, const Graph& graph, const Positions& leaders,
               size_t max_size);

 private:
  PassContext& context_;
  std::set<std::string> said_;
};

}  // namespace relax::fusion
