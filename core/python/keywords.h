#pragma once

#include "core/python/ast.h"

namespace relax::python {

// What `call` gives for the keyword `name`, or null.
inline const Node* keyword_of(const Node* call, std::string_view name) {
  for (const Node* argument : call->children) {
    if (argument->kind == Node::Kind::Keyword && argument->text == name) return argument->child(0);
  }
  return nullptr;
}

}  // namespace relax::python
