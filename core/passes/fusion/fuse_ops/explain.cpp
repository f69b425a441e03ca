#include "core/ops/calls.h"
#include "core/passes/fusion/fuse_ops/stages.h"

namespace relax::fusion {
namespace {

struct GroupFacts {
  size_t size = 0;
  bool is_expensive = false;  // It holds a matmul, a convolution or the like.
};

// A kernel's name, or else that of the variable.
std::string_view name_of(const Binding& binding) {
  const Call* call = ops::as_kernel_call(binding.value);
  return call ? std::string_view(ops::kernel_name_of(call)) : std::string_view(binding.var->name);
}

// Whether a reader would wonder. Between two calls, a tuple or an alias is told of once.
bool is_worth_explaining(const Binding& first, const Binding& second, const Node& user) {
  if (second.value->as<Call>())
    return first.cast || first.value->as<Call>() || first.value->as<TupleItem>();
  return first.value->as<Call>() && !user.users.empty();
}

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
  return "their groups hold kinds of kernel that do not fuse";
}

}  // namespace

void explain(const BindingBlock& block, const Graph& graph, const Positions& leaders,
             size_t max_size, PassContext& context) {
  std::vector<GroupFacts> groups(graph.size());
  for (size_t node = 0; node < graph.size(); ++node) {
    ++groups[leaders[node]].size;
    if (graph[node].kind == OpPattern::OutputElementwiseFusable)
      groups[leaders[node]].is_expensive = true;
  }
  for (size_t node = 0; node < graph.size(); ++node) {
    const Binding& first = block.bindings[node];
    for (const size_t user : graph[node].users) {
      const Binding& second = block.bindings[user];
      if (leaders[node] == leaders[user] || !is_worth_explaining(first, second, graph[user]))
        continue;
      if (second.value->as<Tuple>()) {
        context.remark_on(name_of(first), first.origins,
                          "is not fused with the tuple that holds it: a tuple "
                          "with a variable of its own fuses with nothing");
        continue;
      }
      const std::string_view reason = reason_for(graph[node], graph[user], groups[leaders[node]],
                                                 groups[leaders[user]], max_size);
      context.remark_on(name_of(first), first.origins,
                        cat("is not fused with ", second.value->as<TupleItem>() ? "its field " : "",
                            name_of(second), ": ", reason));
    }
  }
}

}  // namespace relax::fusion
