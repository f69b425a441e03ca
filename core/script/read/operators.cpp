// Python's operators on the IR. With a scalar expression they make one; with a Relax value, a call.

#include "core/ir/scalar_ops.h"
#include "core/ir/spelling.h"
#include "core/ops/registry.h"
#include "core/script/read/bindings.h"
#include "core/script/read/evaluator.h"

namespace relax::script {
namespace {

using Spellings = std::initializer_list<std::pair<std::string_view, std::string_view>>;

std::string_view look_up(Spellings table, std::string_view symbol) {
  for (const auto& [written, name] : table) {
    if (written == symbol) return name;
  }
  return {};
}

Value relax_binary(std::string_view symbol, const Value& left, const Value& right) {
  const std::string_view name = look_up({{"+", "add"},
                                         {"-", "subtract"},
                                         {"*", "multiply"},
                                         {"/", "divide"},
                                         {"//", "floor_divide"},
                                         {"%", "mod"},
                                         {"**", "power"},
                                         {"<", "less"},
                                         {"<=", "less_equal"},
                                         {">", "greater"},
                                         {">=", "greater_equal"}},
                                        symbol);
  if (symbol == "@") fail("Relax values have no operator @; call R.matmul");
  if (name.empty())
    fail("Relax values have no operator ", symbol, "; call one such as R.equal or R.logical_and");
  for (const Value* operand : {&left, &right}) {
    if (operand->is_number())
      fail_at(operand->range, "a number here must be a tensor; write it as R.const(value, dtype)");
  }
  return Expr{call_op(op_named(name), {left.to<Expr>(), right.to<Expr>()})};
}

Scalar scalar_binary(std::string_view symbol, Scalar a, Scalar b) {
  if (const auto kind = kind_with_symbol(symbol)) {
    if (kind == ScalarKind::Div && !a->dtype.is_float() && !b->dtype.is_float()) {
      fail("/ is ambiguous between integers; write // or T.Div");
    }
    return binary(*kind, a, b);
  }
  unify_dtypes(a, b);
  const std::string_view name = look_up({{"**", "pow"},
                                         {"<<", "shift_left"},
                                         {">>", "shift_right"},
                                         {"&", "bitwise_and"},
                                         {"|", "bitwise_or"},
                                         {"^", "bitwise_xor"}},
                                        symbol);
  if (name.empty()) fail("scalar expressions have no operator ", symbol);
  return name.starts_with("shift_") && is_int(b, 0) ? a : intrinsic(name, a->dtype, {a, b});
}

// An integer literal takes the dtype of what it meets, where it fits.
Scalar operand_beside(const Value& value, const Value& other, DType whole) {
  const auto* scalar = other.as<Scalar>();
  return value.to<Scalar>(scalar && (*scalar)->dtype.is_integer() ? (*scalar)->dtype.element()
                                                                  : whole);
}

Value apply_unary(std::string_view symbol, const Value& operand) {
  if (symbol == "+") return operand;
  if (operand.as<Expr>()) {
    if (symbol != "-")
      fail("Relax values have no operator ", symbol, "; call R.logical_not or R.bitwise_not");
    return call_op(op_named("negative"), {operand.to<Expr>()});
  }
  const auto scalar = operand.to<Scalar>();
  if (symbol == "~") return intrinsic("bitwise_not", scalar->dtype, {scalar});
  return symbol == "-" ? -scalar : logical_not(scalar);
}

bool is_operand(const Value& value) {
  return value.is_number() || value.as<Scalar>() || value.as<Region>() || value.as<SizeModel>() ||
         value.as<Expr>();
}

Value operate(Arguments& a) {
  const Evaluator& evaluator = Evaluator::of(a);
  const std::string_view symbol = a.required("symbol").to_text();
  Values operands = a.rest();
  for (Value& operand : operands) {
    // Where scalars are bare, arithmetic on a variable that holds one is scalar too.
    const StructInfo type = operand.as<Expr>() ? operand.to<Expr>()->sinfo : nullptr;
    if (evaluator.dialect >= since::bare_scalars && type && type->value) operand = type->value;
  }
  const DType whole = evaluator.whole_dtype;
  // In plain Python an integer is at least an int32, whatever it meets.
  for (Value& operand : operands) {
    const bool has_scalar = std::ranges::any_of(
        operands, [](const Value& each) { return each.as<Scalar>() != nullptr; });
    if (has_scalar && operand.as<int64_t>() && !a.python.scope->is_symbolic())
      operand = operand.to<Scalar>();
  }
  if (operands.size() == 1) return apply_unary(symbol, operands[0]);
  if (operands.size() == 3)
    return if_then_else(operands[0].to<Scalar>(), operands[1].to<Scalar>(whole),
                        operands[2].to<Scalar>(whole));
  if (operands.size() != 2 || !std::ranges::all_of(operands, is_operand))
    return a.python.not_implemented;
  // Outside TVMScript, two Relax values are equal where they are one node.
  const bool has_expr = operands[0].as<Expr>() || operands[1].as<Expr>();
  if (has_expr && (symbol == "==" || symbol == "!=") && !a.python.scope->is_symbolic())
    return a.python.not_implemented;
  return apply_binary(symbol, operands[0], operands[1], whole);
}

// A comparison that is not a literal holds where its sides are the same expression.
bool holds(Scalar condition) {
  if (const auto literal = as_int(condition)) return *literal != 0;
  if (condition->kind == ScalarKind::Equal || condition->kind == ScalarKind::NotEqual)
    return same(condition->operands[0], condition->operands[1]) ==
           (condition->kind == ScalarKind::Equal);
  fail("Python cannot tell whether ", condition, " holds; write T.if_then_else, T.all or T.any");
}

constexpr Member operators[] = {{"__operator__", operate}};
constexpr Member of_scalar[] = {
    {"__operator__", operate},
    {"__bool__", [](Arguments& a) -> Value { return holds(a.self().to<Scalar>()); }},
    {"__float__", [](Arguments& a) -> Value { return float_from(a.self()); }},
    {"__abs__", [](Arguments& a) -> Value { return absolute(a.self().to<Scalar>()); }},
};

constexpr python::Namespace namespaces[] = {
    python::type("tvm.tirx.PrimExpr", of_scalar),
    python::type("tvm.tirx.BufferRegion", operators),
    python::type("tvm.relax.Expr", operators),
};

}  // namespace

python::Namespaces node_operators() { return namespaces; }

Value apply_binary(std::string_view symbol, const Value& left, const Value& right, DType whole) {
  if (left.as<Expr>() || right.as<Expr>()) return relax_binary(symbol, left, right);
  return scalar_binary(symbol, operand_beside(left, right, whole),
                       operand_beside(right, left, whole));
}

}  // namespace relax::script
