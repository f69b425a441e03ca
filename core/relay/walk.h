// Walks over a graph. They keep their own stack, so a chain may be of any length.
#pragma once

#include "core/relay/expr.h"

namespace relax::relay {

// Meets each node once, after its operands, from left to right. `bind` is told of each variable
// of a `let` between its value and what follows.
void walk(Expr root, FunctionRef<void(Expr)> visit,
          FunctionRef<void(Expr variable, Expr value)> bind);
void walk(Expr root, FunctionRef<void(Expr)> visit);

// Rebuilds a graph from the leaves up. What was shared stays shared.
class Rewriter {
 public:
  // Given a node whose operands are already rewritten, and the node that it was.
  using Rule = FunctionRef<Expr(Expr node, Expr original)>;

  // From now on, `replacement` stands wherever `original` did.
  void replace(Expr original, Expr replacement) { results_[original] = replacement; }

  Expr rewrite(Expr root, Rule rule);
  // As above, but a `let` whose rewritten value is `inlined` goes, and its uses get the value.
  Expr rewrite(Expr root, Rule rule, FunctionRef<bool(Expr value)> inlined);

 private:
  std::unordered_map<Expr, Expr> results_;
};

// Both in the order that a walk meets them.
std::vector<Expr> bound_variables(Expr root);
std::vector<Expr> free_variables(Expr root);

}  // namespace relax::relay
