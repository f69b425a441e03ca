#include "core/relay/expr.h"

#include "core/support/limits.h"

namespace relax::relay {

Expr make_node(Node node) {
  const unsigned step = is_dataflow(node.kind) ? 0 : 1;
  node.depth = 0;
  for (const Expr operand : node.operands) node.depth = std::max(node.depth, operand->depth + step);
  if (node.depth > limits::nesting)
    fail_at(node.origins.first(), "blocks are nested past the limit of ", limits::nesting);
  return make(node);
}

Expr with_operands(Expr node, List<Expr> operands) {
  if (operands == node->operands) return node;
  Node changed = *node;
  changed.operands = operands;
  return make_node(changed);
}

Expr with_attributes(Expr node, Attributes attributes) {
  Node changed = *node;
  changed.attributes = attributes;
  return make(changed);
}

bool is_dataflow(Kind kind) {
  return kind == Kind::Operation || kind == Kind::Call || kind == Kind::Tuple ||
         kind == Kind::Projection;
}

std::unordered_map<std::string_view, Expr> Module::functions_by_name() const {
  std::unordered_map<std::string_view, Expr> functions;
  for (const auto& [name, function] : definitions) functions.emplace(name, function);
  return functions;
}

}  // namespace relax::relay
