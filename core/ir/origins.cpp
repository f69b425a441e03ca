#include "core/ir/origins.h"

#include <set>
#include <unordered_set>

namespace relax {

std::vector<SourceRange> Origins::ranges() const {
  std::set<SourceRange> found;
  std::unordered_set<const Node*> seen;
  for (std::vector<const Node*> pending{node_}; !pending.empty();) {
    const Node* node = pending.back();
    pending.pop_back();
    if (!node || !seen.insert(node).second) continue;
    found.insert(node->first);
    pending.insert(pending.end(), {node->left, node->right});
  }
  return {found.begin(), found.end()};
}

Origins merge(Origins a, Origins b) {
  if (a.empty() || a == b) return b;
  if (b.empty()) return a;
  a.node_ = make(Origins::Node{a.node_->first, a.node_, b.node_});
  return a;
}

}  // namespace relax
