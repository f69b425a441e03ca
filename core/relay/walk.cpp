#include "core/relay/walk.h"

#include <unordered_set>

namespace relax::relay {
namespace {

// A `let` without the bindings whose variable has been replaced by its value.
Expr without_inlined_bindings(Expr let) {
  std::vector<Expr> kept;
  for (size_t i = 0; i + 1 < let->operands.size(); i += 2) {
    if (let->operands[i] != let->operands[i + 1])
      kept.insert(kept.end(), {let->operands[i], let->operands[i + 1]});
  }
  kept.push_back(let->body());
  return kept.size() == 1 ? let->body() : with_operands(let, kept);
}

}  // namespace

void walk(Expr root, FunctionRef<void(Expr)> visit, FunctionRef<void(Expr, Expr)> bind) {
  std::unordered_set<Expr> seen;
  std::vector<std::pair<Expr, size_t>> path{{root, 0}};
  while (!path.empty()) {
    const Expr node = path.back().first;
    const size_t next = path.back().second++;
    if (next == node->operands.size()) {
      path.pop_back();
      visit(node);
      continue;
    }
    if (node->kind == Kind::Let && next > 0 && next % 2 == 0)
      bind(node->operands[next - 2], node->operands[next - 1]);
    if (seen.insert(node->operands[next]).second) path.emplace_back(node->operands[next], 0);
  }
}

void walk(Expr root, FunctionRef<void(Expr)> visit) {
  walk(root, visit, [](Expr, Expr) {});
}

Expr Rewriter::rewrite(Expr root, Rule rule) {
  return rewrite(root, rule, [](Expr) { return false; });
}

Expr Rewriter::rewrite(Expr root, Rule rule, FunctionRef<bool(Expr)> inlined) {
  const auto result_of = [&](Expr node) { return results_.at(node); };
  const auto visit = [&](Expr original) {
    if (results_.contains(original)) return;
    Expr node = with_operands(original, rewrite_each(original->operands, result_of));
    if (node->kind == Kind::Let) {
      node = without_inlined_bindings(node);
      if (node == result_of(original->body())) return replace(original, node);
    }
    replace(original, located(original->origins, [&] { return rule(node, original); }));
  };
  walk(root, visit, [&](Expr variable, Expr value) {
    if (inlined(result_of(value))) replace(variable, result_of(value));
  });
  return result_of(root);
}

std::vector<Expr> bound_variables(Expr root) {
  std::vector<Expr> bound;
  walk(root, [&](Expr node) {
    const size_t count = node->operands.size();
    for (size_t i = 0; i < count; ++i) {
      const bool binds = (node->kind == Kind::Function && i + 1 < count) ||
                         (node->kind == Kind::Let && i + 1 < count && i % 2 == 0) ||
                         (node->kind == Kind::Match && i % 2 == 1) ||
                         node->kind == Kind::TuplePattern || node->kind == Kind::ConstructorPattern;
      if (binds && node->operands[i]->kind == Kind::Variable) bound.push_back(node->operands[i]);
    }
  });
  return bound;
}

std::vector<Expr> free_variables(Expr root) {
  const std::vector<Expr> bound_list = bound_variables(root);
  const std::unordered_set<Expr> bound(bound_list.begin(), bound_list.end());
  std::vector<Expr> free;
  walk(root, [&](Expr node) {
    if (node->kind == Kind::Variable && !bound.contains(node)) free.push_back(node);
  });
  return free;
}

}  // namespace relax::relay
