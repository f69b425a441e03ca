// Reorders each dataflow block. Any order in which values come before their uses is right, but the
// choice decides how many are alive at once.
//
//   a = R.exp(x)                           a = R.exp(x)
//   b = R.sin(x)                           c = R.sqrt(a)
//   c = R.sqrt(a)      depth first =>      b = R.sin(x)
//   d = R.sqrt(b)                          d = R.sqrt(b)
//
// Depth first finishes one chain before it starts the next; breadth first advances all in step.
// From the inputs, a value comes as soon as it can; from the outputs, as late as it can.

#include <deque>
#include <set>

#include "core/analysis/aliasing/aliasing.h"
#include "core/analysis/dependencies.h"
#include "core/builder/rewriter.h"
#include "core/ir/walk.h"
#include "core/passes/form/form.h"

namespace relax::passes {
namespace {

// A whole function's variables, since what follows a block has a say in its order.
class Graph {
 public:
  explicit Graph(const Function* function) {
    for (const Var* param : function->params) add(param, nullptr);
    add_bindings(function->body);
    add(nullptr, function->body->result);
  }

  // Kahn's algorithm: a node is ready once all that it waits for are done. Keeping the ready ones
  // on a stack goes depth first, and in a queue breadth first.
  std::unordered_map<const Var*, int64_t> ranks(SortOrder order) const {
    const auto before = order.from_outputs ? &Node::users : &Node::operands;
    const auto after = order.from_outputs ? &Node::operands : &Node::users;
    std::vector<size_t> waiting;
    std::deque<size_t> ready;
    std::vector<size_t> found;
    for (const Node& node : nodes_) {
      if ((node.*before).empty()) found.push_back(waiting.size());
      waiting.push_back((node.*before).size());
    }
    // Breadth first, the result goes first, so that its values are level with the unused ones.
    if (order.from_outputs && !order.depth_first) std::ranges::rotate(found, found.end() - 1);
    std::unordered_map<const Var*, int64_t> ranks;
    for (int64_t rank = 0;; rank += order.from_outputs ? -1 : 1) {
      if (order.depth_first && !order.from_outputs) std::ranges::reverse(found);
      for (const size_t next : std::exchange(found, {}))
        ready.insert(order.depth_first ? ready.begin() : ready.end(), next);
      if (ready.empty()) return ranks;
      const Node& node = nodes_[ready.front()];
      ready.pop_front();
      ranks[node.var] = rank;
      for (const size_t next : node.*after) {
        if (--waiting[next] == 0) found.push_back(next);
      }
    }
  }

 private:
  struct Node {
    const Var* var;  // Null for the function's result.
    std::vector<size_t> operands{};
    std::vector<size_t> users{};
  };

  void add_bindings(const Seq* seq) {
    for (const BindingBlock& block : seq->blocks) {
      for (const Binding& binding : block.bindings) {
        if (const auto* branch = binding.value->as<If>()) {
          add_bindings(branch->then_branch);
          add_bindings(branch->else_branch);
          add(binding.var, tuple_expr({branch->condition, branch->then_branch->result,
                                       branch->else_branch->result}));
        } else {
          add(binding.var, binding.value);
        }
      }
    }
  }

  void add(const Var* var, Expr value) {
    const size_t position = nodes_.size();
    nodes_.push_back({var});
    if (value) {
      for_each_use(value, [&](const Var* used) {
        const auto operand = positions_.find(used);
        if (operand == positions_.end()) return;
        nodes_[position].operands.push_back(operand->second);
        nodes_[operand->second].users.push_back(position);
      });
    }
    positions_[var] = position;
  }

  std::vector<Node> nodes_;
  std::unordered_map<const Var*, size_t> positions_;
};

class Sorter : public Rewriter {
 public:
  Sorter(Aliasing& aliasing, SortOrder order) : aliasing_(aliasing), order_(order) {}

  const Function* rewrite_function(const Function* function) override {
    const ScopedValue own(ranks_, Graph(function).ranks(order_));
    return Rewriter::rewrite_function(function);
  }

 private:
  // By rank, except that a binding also waits for what it needs without naming it.
  void rewrite_block(const BindingBlock& block) override {
    if (!block.is_dataflow) return Rewriter::rewrite_block(block);
    std::vector<size_t> waiting;
    std::vector<Positions> followers(block.bindings.size());
    std::set<std::pair<int64_t, size_t>> ready;
    const auto offer = [&](size_t position) {
      if (waiting[position] == 0) ready.emplace(ranks_.at(block.bindings[position].var), position);
    };
    const std::vector<Dependencies> dependencies = find_dependencies(block, *this, &aliasing_);
    const auto rank_of = [&](size_t position) { return ranks_.at(block.bindings[position].var); };
    note_broken_waits(block, dependencies, rank_of, aliasing_);
    for (const Dependencies& needs : dependencies) {
      for (const size_t earlier : needs.operands) followers[earlier].push_back(waiting.size());
      for (const size_t earlier : needs.awaited) followers[earlier].push_back(waiting.size());
      waiting.push_back(needs.operands.size() + needs.awaited.size());
      offer(waiting.size() - 1);
    }
    while (!ready.empty()) {
      const size_t position = ready.extract(ready.begin()).value().second;
      rewrite_located(block.bindings[position]);
      for (const size_t follower : followers[position]) {
        --waiting[follower];
        offer(follower);
      }
    }
  }

  Aliasing& aliasing_;
  SortOrder order_;
  std::unordered_map<const Var*, int64_t> ranks_;
};

}  // namespace

Module topological_sort(const Module& module, SortOrder order, FaultNotes notes) {
  return map_in_surroundings(module, notes,
                             [&](const Function* function, const Surroundings& around) {
                               Aliasing aliasing(around, function);
                               return Sorter(aliasing, order).rewrite_function(function);
                             });
}

}  // namespace relax::passes
