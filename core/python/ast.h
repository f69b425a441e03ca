// The syntax tree of the part of Python that TVMScript and pipelines are written in.
#pragma once

#include <string_view>

#include "core/support/diagnostic.h"

namespace relax::python {

struct Node;
using Nodes = List<const Node*>;

// An expression. The comments say what `text` and `children` hold.
struct Node {
  enum class Kind : uint8_t {
    Name,           // text
    Number,         // text
    String,         // text, decoded
    Attribute,      // object; text
    Call,           // callee, then the arguments
    Keyword,        // value; text, which is empty for `**value`
    Starred,        // value
    Subscript,      // object, index
    Slice,          // start, stop, step; each may be null
    Tuple,          // items
    List,           // items
    Dict,           // key, value, key, value...
    Unary,          // operand; text
    Binary,         // left, right; text
    Conditional,    // condition, then, else
    Lambda,         // the parameters' Names, then the body
    Comprehension,  // item, then for each `for`: target, sequence, condition or null
  };

  Kind kind;
  uint16_t depth;
  SourceRange range;
  std::string_view text;
  Nodes children;

  const Node* child(size_t index) const { return children[index]; }
  // An annotation such as `R.Tensor(...)` that was written before in the same words is not parsed
  // again. It has those as its text, and the children of the first, whose ranges are not its own.
  bool is_repeat() const { return kind == Kind::Call && !text.empty(); }
};

struct Parameter {
  std::string_view name;
  const Node* annotation;  // May be null.
  SourceRange range;
  const Node* fallback = nullptr;
};

struct Statement;
using Statements = List<const Statement*>;

struct Statement {
  enum class Kind : uint8_t {
    Expression,  // value
    Assign,      // target: annotation = value; with `name`, the operator of `+=` and the like
    Return,      // value, which may be null
    Assert,      // value, and the message as `annotation`
    If,          // value, body, otherwise
    While,       // value, body
    For,         // target in value, body
    With,        // value as target, body
    Def,         // decorators, name[target](parameters) -> annotation, body
    Class,       // decorators, name, body
    Import,
    Pass,
    Break,
    Continue,
  };

  Kind kind;
  SourceRange range;  // Of a compound statement, the first line.
  std::string_view name{};
  const Node* target = nullptr;
  const Node* annotation = nullptr;
  const Node* value = nullptr;
  Nodes decorators{};
  List<Parameter> parameters{};
  Statements body{};
  Statements otherwise{};

  // A docstring, an import, `pass` or `...`.
  bool does_nothing() const {
    return kind == Kind::Import || kind == Kind::Pass ||
           (kind == Kind::Expression &&
            (value->kind == Node::Kind::String || value->text == "..."));
  }
};

// The tree points into `text`, which starts at `place`.
Statements parse_file(std::string_view text, SourceRange place);
const Node* parse_expression(std::string_view text, SourceRange place);

}  // namespace relax::python
