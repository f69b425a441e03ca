// Dataflow patterns: descriptions of a computation, as in TVM's `relax.dpl`.
//
//   const Pattern x = wildcard(), w = wildcard();
//   const Pattern layer = is_op("nn.relu")(is_op("matmul")(x, w) + is_const());
//
// A pattern is its node, so one that appears twice must match the same value both times.
#pragma once

#include "core/builder/op.h"
#include "core/support/object.h"

namespace relax::dpl {

struct PatternNode;

class Pattern {
 public:
  Pattern() = default;
  // Fails past the limit of nesting.
  explicit Pattern(PatternNode node);

  const PatternNode* operator->() const { return node_; }
  explicit operator bool() const { return node_ != nullptr; }
  friend bool operator==(Pattern, Pattern) = default;

  // A call of what this matches. The operands of R.add and R.multiply match in either order.
  template <std::same_as<Pattern>... Patterns>
  Pattern operator()(Patterns... args) const {
    return call({args...});
  }
  // With `allows_more`, any operands may follow `args`.
  Pattern call(List<Pattern> args, bool allows_more = false) const;
  // A field of the tuple that this matches; without an index, any.
  Pattern item(std::optional<size_t> index = std::nullopt) const;

  Pattern has_attrs(Attrs attrs) const;
  Pattern has_dtype(DType dtype) const;
  Pattern has_shape(Scalars dims) const;
  // The symbolic sizes of `sinfo` stand for any size, the same one throughout a match. As in TVM,
  // sizes pass unless they are proved to differ.
  Pattern has_sinfo(StructInfo sinfo) const;
  Pattern where(bool (*test)(Expr value)) const;

 private:
  const PatternNode* node_ = nullptr;
};

// clang-format off
enum class PatternKind : uint8_t {
  Wildcard, Var, DataflowVar, GlobalVar, ExternFunc, Constant, Equal, Op, Shape,
  Call, Tuple, UnorderedTuple, TupleItem,
  Or, And, Not,
  HasAttrs, HasDType, HasShape, HasSinfo, Where,  // Conditions on what their one part matches.
};
// clang-format on

struct PatternNode {
  PatternKind kind;
  List<Pattern> parts{};  // Of a Call, the callee and then the operands.
  Name name{};            // Empty for any.
  const Op* op = nullptr;
  Expr expr = nullptr;
  std::optional<size_t> index{};
  Attrs attrs{};
  DType dtype{};
  Scalars dims{};
  StructInfo sinfo = nullptr;
  bool (*test)(Expr) = nullptr;
  bool allows_more = false;
  unsigned depth = 1;
};

// A pattern as a value of pipeline text.
struct PatternObject : Object {
  explicit PatternObject(Pattern pattern) : pattern(pattern) {}
  std::string_view describe() const override { return "a pattern"; }
  std::string_view python_class() const override { return "tvm.relax.dpl.DFPattern"; }

  Pattern pattern;
};

Pattern wildcard();
Pattern is_const();
// By its name after `R.`.
Pattern is_op(std::string_view name);
// A variable whose value is not known: a parameter, or the result of a match_cast.
Pattern is_var(Name name = {});
Pattern is_global(Name name = {});
Pattern is_extern(Name symbol = {});
// What is structurally equal to `leaf`.
Pattern is_expr(Expr leaf);
// `R.shape(dims)`.
Pattern is_shape(Scalars dims);
Pattern is_tuple(List<Pattern> fields);

// The left side is tried first, and stands once it has matched.
Pattern operator|(Pattern a, Pattern b);
Pattern operator&(Pattern a, Pattern b);
Pattern operator~(Pattern pattern);

Pattern operator+(Pattern a, Pattern b);
Pattern operator-(Pattern a, Pattern b);
Pattern operator*(Pattern a, Pattern b);
Pattern operator/(Pattern a, Pattern b);

}  // namespace relax::dpl
