#include "core/passes/fusion/fuse_ops/explain.h"

#include "core/ops/calls.h"

namespace relax::fusion {
namespace {

constexpr size_t most_remarks = 20;

struct GroupFacts {
  size_t size = 0;
  bool is_expensive = false;  // It holds a matmul, a convolution or the like.
};

// Empty where no one rule accounts for it.
std::string_view reason_for(const Node& node, const Node& user, GroupFacts from, GroupFacts to,
                            size_t max_size) {
  using enum OpPattern;
  if (node.kind == Opaque) return "the first is opaque, and fuses with nothing";
  if (user.kind == Opaque) return "the second is opaque, and fuses with nothing";
  if (node.ends_group) return "its value is needed outside the group, so it has to be in memory";
  if (node.kind == Reduction) return "nothing is fused after a reduction";
  if (user.kind == OutputElementwiseFusable)
    return "nothing is fused before a kernel such as a matmul or a convolution";
  if (from.is_expensive && to.is_expensive)
    return "a group holds only one kernel such as a matmul or a convolution";
  if (from.is_expensive && user.kind != Elementwise)
    return "only elementwise work is fused after a kernel such as a matmul or a convolution";
  if (from.size + to.size > max_size) return "the group would be past relax.FuseOps.max_depth";
  if (node.users.size() > 1) return "its value has several users, and they cannot all join";
  if (node.kind == Injective && (user.kind == Reduction || to.is_expensive))
    return "a kernel that moves elements is fused only with cheap ones";
  return "";
}

}  // namespace

void Explainer::explain(const BindingBlock& block, const Graph& graph, const Positions& leaders,
                        size_t max_size) {
  std::vector<GroupFacts> groups(graph.size());
  for (size_t node = 0; node < graph.size(); ++node) {
    ++groups[leaders[node]].size;
    if (graph[node].kind == OpPattern::OutputElementwiseFusable)
      groups[leaders[node]].is_expensive = true;
  }
  for (size_t node = 0; node < graph.size() && said_.size() < most_remarks; ++node) {
    const Call* first = ops::as_kernel_call(block.bindings[node].value);
    if (!first || graph[node].users.empty()) continue;
    const size_t user = graph[node].users[0];
    const Call* second = ops::as_kernel_call(block.bindings[user].value);
    if (!second || leaders[node] == leaders[user]) continue;
    const std::string_view reason = reason_for(graph[node], graph[user], groups[leaders[node]],
                                               groups[leaders[user]], max_size);
    const std::string message = cat(ops::kernel_name_of(first), " is not fused with ",
                                    ops::kernel_name_of(second), ": ", reason);
    if (!reason.empty() && said_.insert(message).second)
      context_.remark(block.bindings[node].origins, message);
  }
}

}  // namespace relax::fusion
