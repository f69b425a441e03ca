// A value can stay out of memory only if all its users are in its group. So a node never joins just
// one of its users. It joins its post-dominator, the first node that every path from it goes
// through, and takes along all that lies between:
//
//        conv
//       /    \          conv can join add only together with relu and exp.
//     relu   exp
//       \    /
//        add
//
// The kinds of the nodes say whether that is worth it; see `Partitioner::may_join`.
#include <numeric>
#include <optional>
#include <set>

#include "core/passes/fusion/fuse_ops/stages.h"

namespace relax::fusion {
namespace {

// What a node would join.
struct Reach {
  Positions between;
  size_t meeting;  // The post-dominator.
};

// The expensive kernels choose first, since they gain most from absorbing what follows them.
enum class Round : uint8_t { Expensive, Injective, IntoTuples };

class Partitioner {
 public:
  Partitioner(const Graph& graph, size_t max_size)
      : graph_(graph),
        max_size_(max_size),
        joined_(graph.size()),
        sizes_(graph.size(), 1),
        kinds_(map_each(graph, [](const Node& node) { return node.kind; })) {
    std::iota(joined_.begin(), joined_.end(), 0);
  }

  Positions run() {
    for (const Round round : {Round::Expensive, Round::Injective, Round::IntoTuples}) {
      for (size_t node = 0; node < graph_.size(); ++node) {
        if (!has_turn(node, round)) continue;
        const std::optional<Reach> reach = reach_of(node);
        if (!reach || !may_join(node, *reach, round) || size_after(node, *reach) > max_size_)
          continue;
        join(node, reach->meeting);
        for (const size_t other : reach->between) join(other, reach->meeting);
      }
    }
    Positions leaders(graph_.size());
    for (size_t node = 0; node < graph_.size(); ++node) leaders[node] = leader_of(node);
    return leaders;
  }

 private:
  bool has_turn(size_t node, Round round) const {
    const OpPattern kind = kinds_[node];
    switch (round) {
      case Round::Expensive:
        return kind <= OpPattern::Broadcast || kind == OpPattern::OutputElementwiseFusable;
      case Round::Injective: return kind <= OpPattern::Injective || kind == OpPattern::Tuple;
      case Round::IntoTuples: return kind <= OpPattern::Injective && has_tuples_;
    }
    return false;
  }

  // Follows all paths at once, always from the earliest node reached, until they are down to one.
  // Giving up where no group could hold them keeps the search short.
  std::optional<Reach> reach_of(size_t start) const {
    Positions between;
    std::set<size_t> frontier;
    for (size_t node = start;;) {
      const Positions& users = graph_[node].users;
      if (graph_[node].ends_group || users.empty() || users.size() > max_size_) return std::nullopt;
      frontier.insert(users.begin(), users.end());
      node = frontier.extract(frontier.begin()).value();
      if (frontier.empty()) return Reach{std::move(between), node};

      const OpPattern kind = graph_[node].kind;
      if (kind > OpPattern::Injective && kind != OpPattern::Tuple) return std::nullopt;
      between.push_back(node);
      if (between.size() + frontier.size() > max_size_) return std::nullopt;
    }
  }

  bool may_join(size_t node, const Reach& reach, Round round) {
    const OpPattern target = group_kind(reach.meeting);
    // The most complex kind among the groups on the way, and among all the nodes that use the
    // value.
    OpPattern groups_between = OpPattern::Elementwise;
    OpPattern users = graph_[reach.meeting].kind;
    for (const size_t other : reach.between) {
      groups_between = std::max(groups_between, group_kind(other));
      users = std::max(users, graph_[other].kind);
    }
    const OpPattern groups = std::max(groups_between, target);

    // The fields of a tuple follow it, once it has itself joined an injective group.
    const bool meets_at_tuple = kinds_[reach.meeting] == OpPattern::Tuple;
    if (round == Round::IntoTuples) return meets_at_tuple && groups <= OpPattern::Injective;
    if (meets_at_tuple || leader_of(node) == leader_of(reach.meeting)) return false;

    // A matmul or a convolution can finish each element with elementwise work, and no more.
    if (kinds_[node] == OpPattern::OutputElementwiseFusable) {
      return users == OpPattern::Elementwise && groups <= OpPattern::Broadcast;
    }
    // Elementwise work can also be done as a reduction reads it, or at the end of a matmul's group.
    if (kinds_[node] <= OpPattern::Broadcast) {
      return users <= OpPattern::Reduction && groups_between <= OpPattern::Injective &&
             target <= OpPattern::OutputElementwiseFusable;
    }
    // A transpose or a reshape only moves elements, and composes with others like it.
    return groups <= OpPattern::Injective;
  }

  // Counted as TVM does, which is too high where two of these nodes share a group already.
  size_t size_after(size_t node, const Reach& reach) {
    size_t size = sizes_[node] + sizes_[leader_of(reach.meeting)];
    for (const size_t other : reach.between) size += sizes_[other];
    return size;
  }

  void join(size_t node, size_t target) {
    const size_t from = leader_of(node);
    const size_t to = leader_of(target);
    if (from == to) return;
    joined_[from] = to;
    sizes_[to] += sizes_[from];
    // A group with a matmul in it acts as one, so it never takes in a second.
    if (kinds_[from] == OpPattern::OutputElementwiseFusable) kinds_[to] = kinds_[from];
  }

  size_t leader_of(size_t node) {
    while (joined_[node] != node) {
      joined_[node] = joined_[joined_[node]];
      node = joined_[node];
    }
    return node;
  }

  OpPattern group_kind(size_t node) { return kinds_[leader_of(node)]; }

  const Graph& graph_;
  size_t max_size_;
  // A union-find forest. A node's size and kind are those of its group while it was the leader.
  Positions joined_;
  std::vector<size_t> sizes_;
  std::vector<OpPattern> kinds_;
  bool has_tuples_ = contains(kinds_, OpPattern::Tuple);
};

}  // namespace

Positions partition(const Graph& graph, size_t max_size) {
  return Partitioner(graph, max_size).run();
}

}  // namespace relax::fusion
