// Python's operators. Numbers stay numbers; with a scalar expression they become one; with a Relax
// value they become a call.

#include <array>
#include <cmath>
#include <cstdlib>

#include "core/ir/scalar_ops.h"
#include "core/ops/registry.h"
#include "core/script/read/evaluator.h"
#include "core/support/limits.h"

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
  return Expr{call_op(op_named(name), {left.to_expr(), right.to_expr()})};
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
  return name.starts_with("shift_") && is_int(b, 0) ? a : intrinsic(name, a->dtype, {a, b});
}

Value number_from(Scalar literal) {
  if (literal->dtype.is_bool()) return literal->int_value != 0;
  return literal->kind == ScalarKind::Int ? Value(literal->int_value) : Value(literal->float_value);
}

Value number_binary(std::string_view symbol, const Value& left, const Value& right) {
  if (symbol == "and") return left.to_bool() ? right : left;
  if (symbol == "or") return left.to_bool() ? left : right;
  if (left.as<double>() || right.as<double>() || symbol == "/") {
    const double a = float_from(left);
    const double b = float_from(right);
    if (symbol == "**") return std::pow(a, b);
    const Scalar result =
        scalar_binary(symbol, float_imm(a, dtypes::float64), float_imm(b, dtypes::float64));
    if (!result->operands.empty()) unsupported(symbol, " between floats is not supported");
    return number_from(result);
  }
  const int64_t a = left.to_int();
  const int64_t b = right.to_int();
  if (symbol == "&") return a & b;
  if (symbol == "|") return a | b;
  if (symbol == "^") return a ^ b;
  if (symbol == "**" && b < 0) return std::pow(a, b);
  if (symbol == ">>" || symbol == "<<") {
    if (b < 0) fail("cannot shift by a negative count");
    return symbol == ">>" ? Value(a >> std::min<int64_t>(b, 63))
                          : number_binary("*", left, number_binary("**", 2, right));
  }
  int64_t exact = 0;
  const double estimate = symbol == "**" ? std::pow(a, b) : 0;
  if (std::fabs(estimate) >= 0x1p63 || (symbol == "+" && __builtin_add_overflow(a, b, &exact)) ||
      (symbol == "-" && __builtin_sub_overflow(a, b, &exact)) ||
      (symbol == "*" && __builtin_mul_overflow(a, b, &exact))) {
    unsupported("an integer past 64 bits is not supported");
  }
  if (symbol != "**") return number_from(scalar_binary(symbol, int_imm(a), int_imm(b)));
  if (std::abs(a) <= 1) return static_cast<int64_t>(estimate);
  int64_t power = 1;
  for (int64_t i = 0; i < b; ++i) power *= a;
  return power;
}

Value items_binary(std::string_view symbol, const Items& left, const Value& right) {
  const bool joins = symbol == "+" && right.as<Items>();
  if (!joins && symbol != "*")
    fail("a list or tuple has no operator ", symbol, " with ", right.describe());
  const List<Value> piece = joins ? right.to_items() : left.values;
  const int64_t copies = joins ? 1 : right.to_int();
  if (static_cast<double>(copies) * static_cast<double>(std::max<size_t>(piece.size(), 1)) >
      limits::tree_nodes) {
    fail("this value is past the limit of ", limits::tree_nodes, " items");
  }
  std::vector<Value> values = joins ? left.values.to_vector() : std::vector<Value>();
  for (int64_t i = 0; i < copies; ++i) values.insert(values.end(), piece.begin(), piece.end());
  return Items{values, left.is_list};
}

// An integer literal takes the dtype of what it meets, where it fits.
Scalar operand_beside(const Value& value, const Value& other, DType whole) {
  const auto* scalar = other.as<Scalar>();
  return value.to_scalar(scalar && (*scalar)->dtype.is_integer() ? (*scalar)->dtype.element()
                                                                 : whole);
}

}  // namespace

double float_from(const Value& value) {
  const auto* text = value.as<Name>();
  if (!text) return value.as<double>() ? *value.as<double>() : static_cast<double>(value.to_int());
  const std::string digits(*text);
  char* stop = nullptr;
  const double number = std::strtod(digits.c_str(), &stop);
  if (digits.empty() || *stop != '\0')
    fail_at(value.range, string_literal(digits), " is not a number");
  return number;
}

Value apply_unary(std::string_view symbol, const Value& operand) {
  if (symbol == "+") return operand;
  if (operand.as<Expr>()) {
    if (symbol != "-")
      fail("Relax values have no operator ", symbol, "; call R.logical_not or R.bitwise_not");
    return Expr{call_op(op_named("negative"), {operand.to_expr()})};
  }
  if (!operand.is_number()) {
    const Scalar scalar = operand.to_scalar();
    if (symbol == "~") return intrinsic("bitwise_not", scalar->dtype, {scalar});
    return symbol == "-" ? -scalar : logical_not(scalar);
  }
  if (symbol == "not") return !operand.to_bool();
  if (symbol == "~") return ~operand.to_int();
  return operand.as<double>() ? Value(-*operand.as<double>())
                              : number_from(-int_imm(operand.to_int()));
}

Value apply_binary(std::string_view symbol, const Value& left, const Value& right, DType whole) {
  if (left.as<Expr>() || right.as<Expr>()) return relax_binary(symbol, left, right);
  if (symbol == "@") fail("there is no operator @ between these values");
  if (left.is_number() && right.is_number()) return number_binary(symbol, left, right);
  if (const auto* items = left.as<Items>()) return items_binary(symbol, *items, right);
  if (left.as<Name>() || right.as<Name>()) unsupported("operators on strings are not supported");
  return scalar_binary(symbol, operand_beside(left, right, whole),
                       operand_beside(right, left, whole));
}

}  // namespace relax::script
