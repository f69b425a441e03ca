#include "core/analysis/patterns/pattern.h"

#include "core/ops/registry.h"
#include "core/support/limits.h"

namespace relax::dpl {

using Kind = PatternKind;

Pattern::Pattern(PatternNode node) {
  node.depth = 1;
  for (const Pattern part : node.parts) node.depth = std::max(node.depth, part->depth + 1);
  if (node.depth > limits::nesting)
    fail("this pattern is nested deeper than the limit of ", limits::nesting, " levels");
  node_ = make(node);
}

Pattern Pattern::call(List<Pattern> args, bool allows_more) const {
  std::vector parts{*this};
  parts.insert(parts.end(), args.begin(), args.end());
  return Pattern({.kind = Kind::Call, .parts = parts, .allows_more = allows_more});
}

Pattern Pattern::item(std::optional<size_t> index) const {
  return Pattern({.kind = Kind::TupleItem, .parts = {*this}, .index = index});
}

Pattern Pattern::has_attrs(Attrs attrs) const {
  return Pattern({.kind = Kind::HasAttrs, .parts = {*this}, .attrs = attrs});
}

Pattern Pattern::has_dtype(DType dtype) const {
  return Pattern({.kind = Kind::HasDType, .parts = {*this}, .dtype = dtype});
}

Pattern Pattern::has_shape(Scalars dims) const {
  return Pattern({.kind = Kind::HasShape, .parts = {*this}, .dims = dims});
}

Pattern Pattern::has_sinfo(StructInfo sinfo) const {
  return Pattern({.kind = Kind::HasSinfo, .parts = {*this}, .sinfo = sinfo});
}

Pattern Pattern::where(bool (*test)(Expr)) const {
  return Pattern({.kind = Kind::Where, .parts = {*this}, .test = test});
}

Pattern wildcard() { return Pattern({.kind = Kind::Wildcard}); }
Pattern is_const() { return Pattern({.kind = Kind::Constant}); }
Pattern is_op(std::string_view name) { return Pattern({.kind = Kind::Op, .op = &op_named(name)}); }
Pattern is_var(Name name) { return Pattern({.kind = Kind::Var, .name = name}); }
Pattern is_global(Name name) { return Pattern({.kind = Kind::GlobalVar, .name = name}); }
Pattern is_extern(Name symbol) { return Pattern({.kind = Kind::ExternFunc, .name = symbol}); }
Pattern is_expr(Expr leaf) { return Pattern({.kind = Kind::Equal, .expr = leaf}); }
Pattern is_shape(Scalars dims) { return Pattern({.kind = Kind::Shape, .dims = dims}); }
Pattern is_tuple(List<Pattern> fields) { return Pattern({.kind = Kind::Tuple, .parts = fields}); }

Pattern operator|(Pattern a, Pattern b) { return Pattern({.kind = Kind::Or, .parts = {a, b}}); }
Pattern operator&(Pattern a, Pattern b) { return Pattern({.kind = Kind::And, .parts = {a, b}}); }
Pattern operator~(Pattern pattern) { return Pattern({.kind = Kind::Not, .parts = {pattern}}); }

Pattern operator+(Pattern a, Pattern b) { return is_op("add")(a, b); }
Pattern operator-(Pattern a, Pattern b) { return is_op("subtract")(a, b); }
Pattern operator*(Pattern a, Pattern b) { return is_op("multiply")(a, b); }
Pattern operator/(Pattern a, Pattern b) { return is_op("divide")(a, b); }

}  // namespace relax::dpl
