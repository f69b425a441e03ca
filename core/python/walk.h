// Walks over the syntax tree.
#pragma once

#include "core/python/ast.h"
#include "core/support/function_ref.h"

namespace relax::python {

// `node`, which may be null, and all below it.
inline void for_each_node(const Node* node, FunctionRef<void(const Node*)> visit) {
  if (!node) return;
  visit(node);
  for (const Node* child : node->children) for_each_node(child, visit);
}

// The expressions of the statement's own lines.
inline void for_each_expression(const Statement& statement, FunctionRef<void(const Node*)> visit) {
  for (const Node* node : statement.decorators) visit(node);
  for (const Parameter& parameter : statement.parameters) {
    for (const Node* node : {parameter.annotation, parameter.fallback}) {
      if (node) visit(node);
    }
  }
  for (const Node* node : {statement.target, statement.annotation, statement.value}) {
    if (node) visit(node);
  }
}

// `statement`, and those in its blocks where `visit` gives true.
inline void for_each_statement(const Statement& statement,
                               FunctionRef<bool(const Statement&)> visit) {
  if (!visit(statement)) return;
  for (const Statements block : {statement.body, statement.handlers, statement.otherwise}) {
    for (const Statement* inner : block) for_each_statement(*inner, visit);
  }
}

inline bool is_definition(const Statement& statement) {
  return statement.kind == Statement::Kind::Def || statement.kind == Statement::Kind::Class;
}

}  // namespace relax::python
