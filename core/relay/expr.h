// Relay's expressions and modules. An expression is a graph: the `%0 = ...;` of the text binds
// nothing, and only lets two users share a node. A variable is its node, wherever it stands.
#pragma once

#include <unordered_map>

#include "core/ir/origins.h"
#include "core/relay/attributes.h"
#include "core/relay/type.h"

namespace relax::relay {

struct Node;
using Expr = const Node*;

// Each with its operands.
enum class Kind : uint8_t {
  Variable,
  Global,
  Constructor,
  Constant,
  Operation,   // The arguments of the operator `name`.
  Call,        // The callee, then the arguments.
  Tuple,       // The fields.
  Projection,  // The tuple.
  Function,    // The parameters, then the body.
  Let,         // A variable and its value, any number of times, then the body.
  If,          // The condition and the two branches.
  Match,       // The subject, then a pattern and its body, any number of times.
  NewReference,
  ReadReference,
  WriteReference,
  // A pattern is one of these, or a Variable.
  Wildcard,
  TuplePattern,
  ConstructorPattern  // The constructor, then a pattern for each field.
};

struct Node {
  Kind kind;
  // Of a Constant, its spelling if it prints in place. Of a Match, "match" or "match?".
  Name name{};
  List<Expr> operands{};
  Type type = nullptr;  // Before inference, only what the text says.
  Attributes attributes{};
  Origins origins{};
  // A Projection's field. Of a Constant, a scalar's bits, or else its number in the text as read.
  int64_t index = 0;
  Name data{};         // A Constant's tensor in base64, where the text had it.
  unsigned depth = 0;  // Of blocks within blocks; set by make_node.

  Expr body() const { return operands.back(); }
  List<Expr> parameters() const { return operands.slice(0, operands.size() - 1); }
  Expr callee() const { return operands.front(); }
  List<Expr> arguments() const { return operands.slice(1, operands.size()); }
  const AttributeValue* attribute(std::string_view key) const {
    return find_attribute(attributes, key);
  }
};

// Fails past the limit on nesting. Chains of calls and of `let`s are not nesting.
Expr make_node(Node node);
Expr with_operands(Expr node, List<Expr> operands);
Expr with_attributes(Expr node, Attributes attributes);

// Calls, tuples and projections: what a chain of any length is made of.
bool is_dataflow(Kind kind);

// `type List[A] { Cons(A, List[A]), Nil }`. A constructor's type is that of a generic function.
struct DataType {
  Name name;
  List<Name> variables;
  List<Expr> constructors;
};

struct Definition {
  Name name;
  Expr function;

  friend bool operator==(const Definition&, const Definition&) = default;
};

// Both lists are in the order of the text.
struct Module {
  std::unordered_map<std::string_view, Expr> functions_by_name() const;

  List<DataType> data_types;
  std::vector<Definition> definitions;
};

}  // namespace relax::relay
