// Python's syntax tree.
#pragma once

#include <functional>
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
    Formatted,      // an f-string: its Strings and Fields
    Field,          // value, its format or null; text is the conversion, such as "r"
    Attribute,      // object; text
    Call,           // callee, then the arguments
    Keyword,        // value; text, which is empty for `**value`
    Starred,        // value
    Subscript,      // object, index
    Slice,          // start, stop, step; each may be null
    Tuple,          // items
    List,           // items; `[x for ...]` is `[*(x for ...)]`
    Set,            // items
    Dict,           // key, value, key, value...; a null key spreads a dictionary or pairs
    Unary,          // operand; text
    Binary,         // left, right; text, such as "+", "and" or "not in"
    Chain,          // `a < b < c`: a Binary for each comparison, which share their operands
    Conditional,    // condition, then, else
    Named,          // `name := value`: value; text
    Lambda,         // is a LambdaNode
    Comprehension,  // item, then for each `for`: target, sequence, condition or null
    Targets,        // of `a = b = value`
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
  enum class Form : uint8_t { Plain, KeywordOnly, Rest, Keywords };  // The last two have stars.

  std::string_view name;
  const Node* annotation;  // May be null.
  SourceRange range;
  const Node* fallback = nullptr;
  Form form = Form::Plain;
  bool is_positional_only = false;
};

struct Statement;
using Statements = List<const Statement*>;

struct Statement {
  enum class Kind : uint8_t {
    Expression,  // value
    Assign,      // target: annotation = value; with `name`, the operator of `+=` and the like
    Declare,     // target: annotation
    Delete,      // target
    Return,      // value, which may be null
    Yield,       // value, which may be null
    Raise,       // value, which may be null
    Assert,      // value, and the message as `annotation`
    If,          // value, body, otherwise
    While,       // value, body, otherwise
    For,         // target in value, body, otherwise
    With,        // value as target, body
    Try,         // body, handlers, otherwise
    Except,      // value as target, which may be null; body
    Finally,     // body, and what must follow it as `otherwise`
    Def,         // decorators, name[target](parameters) -> annotation, body
    Class,  // decorators, name(value's children), body; an inner one's `annotation` is its full name
    Import,       // value has a Keyword for each name, or "*", whose String is the dotted path
    Global,       // target's children
    Nonlocal,     // target's children
    Unsupported,  // name is its first word, such as "async"
    Pass,
    Break,
    Continue,
  };

  Kind kind;
  bool is_generator = false;
  SourceRange range;        // Of a compound statement, the first line.
  std::string_view text{};  // All of it, from any decorators on.
  std::string_view name{};
  const Node* target = nullptr;
  const Node* annotation = nullptr;
  const Node* value = nullptr;
  Nodes decorators{};
  List<Parameter> parameters{};
  Statements body{};
  Statements handlers{};
  Statements otherwise{};

  // A docstring, an import, `pass` or `...`.
  bool does_nothing() const {
    return kind == Kind::Import || kind == Kind::Pass ||
           (kind == Kind::Expression &&
            (value->kind == Node::Kind::String || value->text == "..."));
  }
};

struct LambdaNode : Node {
  const Statement* definition;  // A Def whose body is one Return.
};

// Where a text stands in what the user wrote.
struct Placing {
  Placing(SourceRange start = {}) : start(start) {}

  SourceRange start;
  // For a text that was cleaned after it was pasted: where the bytes between two offsets were.
  std::function<SourceRange(size_t begin, size_t end)> moved;
};

// The tree points into `text`, of which what lies before `begin` is not read.
Statements parse_file(std::string_view text, const Placing& placing, size_t begin = 0);
const Node* parse_expression(std::string_view text, const Placing& placing, size_t begin = 0);

}  // namespace relax::python
