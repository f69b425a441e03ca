// Parses a script a line at a time, so that Python which we do not read spoils only its own line.
#pragma once

#include "core/python/ast.h"
#include "core/script/pasted/outline.h"

namespace relax::script {

// None where this is Python that we do not read.
python::Statements statements_in(std::string_view code, Span span);

// A compound statement without its body, or null. An `elif` comes as an `if`.
const python::Statement* heading_of(std::string_view code, const Chunk& chunk);

inline Span span_of(const python::Node* node) { return {node->range.begin, node->range.end}; }

inline bool is_sequence(const python::Node* node) {
  return node->kind == python::Node::Kind::List || node->kind == python::Node::Kind::Tuple;
}

}  // namespace relax::script
