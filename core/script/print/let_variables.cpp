#include "core/script/print/let_variables.h"

#include "core/ir/tir_rewriter.h"

namespace relax::script {

HashMap<Stmt, std::vector<Scalar>> let_variables_by_statement(Stmt body) {
  HashSet<Scalar> variables;
  bool has_any = false;
  for_each_scalar(body, [&](Scalar node) {
    if (node->kind == ScalarKind::Let) has_any = variables.insert(node->operands[1]) || has_any;
  });
  if (!has_any) return {};

  const auto mentions_in = [&](Stmt stmt) {
    HashMap<Scalar, size_t> counts;
    for_each_scalar(stmt, [&](Scalar node) {
      if (variables.contains(node)) ++counts[node];
    });
    return counts;
  };
  const HashMap<Scalar, size_t> totals = mentions_in(body);
  HashMap<Scalar, Stmt> places;
  // Outer statements come first, so the innermost that has all mentions has the last word.
  for_each_stmt(body, [&](Stmt scope) {
    const HashMap<Scalar, size_t> counts = mentions_in(scope);
    const List<Stmt> parts = statements_of(scope);
    for (size_t i = parts.size(); i-- > 0;) {
      for (const auto& mention : mentions_in(parts[i])) {
        const Scalar var = mention.first;
        if (value_or(counts, var) == value_or(totals, var)) places[var] = parts[i];
      }
    }
  });
  HashMap<Stmt, std::vector<Scalar>> declared;
  for (const auto& total : totals) declared[value_or(places, total.first)].push_back(total.first);
  return declared;
}

}  // namespace relax::script
