#include "core/ir/spelling.h"

#include <array>

#include "core/ir/expr.h"

namespace relax {
namespace {

struct KindSpelling {
  ScalarKind kind;
  std::string_view class_name;
  Infix infix;
};

using enum ScalarKind;
constexpr std::array<KindSpelling, 22> spellings{{
    {Cast, "Cast", {}},
    {Add, "Add", {"+", 5}},
    {Sub, "Sub", {"-", 5}},
    {Mul, "Mul", {"*", 6}},
    {Div, "Div", {"/", 6}},
    {Mod, "truncmod", {}},
    {FloorDiv, "FloorDiv", {"//", 6}},
    {FloorMod, "FloorMod", {"%", 6}},
    {Min, "min", {}},
    {Max, "max", {}},
    {Equal, "EQ", {"==", 4}},
    {NotEqual, "NE", {"!=", 4}},
    {Less, "LT", {"<", 4}},
    {LessEqual, "LE", {"<=", 4}},
    {Greater, "GT", {">", 4}},
    {GreaterEqual, "GE", {">=", 4}},
    {And, "And", {"and", 2}},
    {Or, "Or", {"or", 1}},
    {Not, "Not", {}},
    {Select, "Select", {}},
    {Ramp, "Ramp", {}},
    {Broadcast, "Broadcast", {}},
}};

KindSpelling spelling_of(ScalarKind kind) {
  for (const KindSpelling& spelling : spellings) {
    if (spelling.kind == kind) return spelling;
  }
  return {kind, "", {}};
}

void append_operand(std::string& out, Scalar operand, int least_precedence) {
  const Infix infix = infix_of(operand->kind);
  const bool bare = infix.symbol.empty() || infix.precedence >= least_precedence;
  out += bare ? cat(operand) : cat("(", operand, ")");
}

std::string tensor_details(StructInfo sinfo) {
  std::vector<std::string> details;
  if (sinfo->dims) details.push_back(cat(*sinfo->dims));
  if (sinfo->shape_var) details.emplace_back(sinfo->shape_var->name);
  const bool has_shape = !details.empty();
  if (!sinfo->dtype.is_void())
    details.push_back(cat(has_shape ? "" : "dtype=", '"', sinfo->dtype, '"'));
  if (!has_shape && sinfo->ndim != unknown_rank) details.push_back(cat("ndim=", sinfo->ndim));
  if (!sinfo->vdevice.empty()) details.push_back(cat("vdevice=", string_literal(sinfo->vdevice)));
  return details.empty() ? "" : cat("(", join(details), ")");
}

}  // namespace

Infix infix_of(ScalarKind kind) { return spelling_of(kind).infix; }

std::string_view class_name_of(ScalarKind kind) { return spelling_of(kind).class_name; }

std::optional<ScalarKind> kind_with_class_name(std::string_view name) {
  for (const KindSpelling& spelling : spellings) {
    if (spelling.class_name == name) return spelling.kind;
  }
  return std::nullopt;
}

std::optional<ScalarKind> kind_with_symbol(std::string_view symbol) {
  for (const KindSpelling& spelling : spellings) {
    if (spelling.infix.symbol == symbol) return spelling.kind;
  }
  return std::nullopt;
}

void append(std::string& out, Scalar scalar) {
  const Scalars operands = scalar->operands;
  switch (scalar->kind) {
    case Int: append(out, scalar->int_value); return;
    case Float: out += float_literal(scalar->float_value); return;
    case String: out += string_literal(scalar->name); return;
    case ScalarKind::Var: out += scalar->name; return;
    case Cast: out += cat(scalar->dtype, "(", operands[0], ")"); return;
    case Load: out += cat(scalar->buffer->name, "[", join(operands), "]"); return;
    case MaskedLoad: out += cat(operands[0], " where ", operands[1]); return;
    case ScalarKind::Let:
      out += cat("(", operands[0], " where ", operands[1], " = ", operands[2], ")");
      return;
    case ScalarKind::Call: out += cat(scalar->name, "(", join(operands), ")"); return;
    default: break;
  }
  const Infix infix = infix_of(scalar->kind);
  if (infix.symbol.empty()) {
    out += cat(class_name_of(scalar->kind), "(", join(operands), ")");
    return;
  }
  append_operand(out, operands[0], infix.precedence);
  out += cat(" ", infix.symbol, " ");
  append_operand(out, operands[1], infix.precedence + 1);
}

void append(std::string& out, Scalars shape) {
  out += cat("(", join(shape), shape.size() == 1 ? ",)" : ")");
}

void append(std::string& out, StructInfo sinfo) {
  switch (sinfo->kind) {
    case StructKind::Object: out += "R.Object"; break;
    case StructKind::Prim:
      out += sinfo->value ? cat("R.Prim(value=", sinfo->value, ")")
                          : cat("R.Prim(\"", sinfo->dtype, "\")");
      break;
    case StructKind::Shape:
      out += sinfo->dims ? cat("R.Shape([", join(*sinfo->dims), "])")
                         : cat("R.Shape(ndim=", sinfo->ndim, ")");
      break;
    case StructKind::Tensor: out += "R.Tensor" + tensor_details(sinfo); break;
    case StructKind::Tuple: out += cat("R.Tuple(", join(sinfo->fields), ")"); break;
    case StructKind::Func:
      out += sinfo->is_opaque ? "R.Callable"
                              : cat("R.Callable((", join(sinfo->fields), "), ", sinfo->result, ")");
      break;
  }
}

}  // namespace relax
