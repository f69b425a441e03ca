#include "core/python/operators.h"

#include <bit>
#include <cmath>

#include "core/python/container_operators.h"
#include "core/python/iteration.h"
#include "core/python/skipping.h"
#include "core/python/strings.h"

namespace relax::python {
namespace {

// The methods by which a class defines an operator, on the left and on the right.
struct Methods {
  std::string_view symbol;
  std::string_view left;
  std::string_view right;
};

constexpr Methods binary_methods[] = {
    {"+", "__add__", "__radd__"},
    {"-", "__sub__", "__rsub__"},
    {"*", "__mul__", "__rmul__"},
    {"/", "__truediv__", "__rtruediv__"},
    {"//", "__floordiv__", "__rfloordiv__"},
    {"%", "__mod__", "__rmod__"},
    {"**", "__pow__", "__rpow__"},
    {"@", "__matmul__", "__rmatmul__"},
    {"&", "__and__", "__rand__"},
    {"|", "__or__", "__ror__"},
    {"^", "__xor__", "__rxor__"},
    {"<<", "__lshift__", "__rlshift__"},
    {">>", "__rshift__", "__rrshift__"},
    {"==", "__eq__", "__eq__"},
    {"!=", "__ne__", "__ne__"},
    {"<", "__lt__", "__gt__"},
    {"<=", "__le__", "__ge__"},
    {">", "__gt__", "__lt__"},
    {">=", "__ge__", "__le__"},
};

const Methods* methods_of(std::string_view symbol) {
  const auto* found = std::ranges::find(binary_methods, symbol, &Methods::symbol);
  return found == std::end(binary_methods) ? nullptr : found;
}

std::optional<Value> by_method(Interpreter& python, const Value& self, std::string_view name,
                               Values others) {
  const auto result = python.call_special(self, name, std::move(others));
  return result && result->is(python.not_implemented) ? std::nullopt : result;
}

std::optional<Value> by_methods(Interpreter& python, std::string_view symbol, const Value& left,
                                const Value& right) {
  const Methods* methods = left.object() || right.object() ? methods_of(symbol) : nullptr;
  if (!methods) return std::nullopt;
  Class& first = python.class_of(left);
  Class& second = python.class_of(right);
  python.spend(2);
  // A derived class that has its own idea is asked first.
  const bool is_turned =
      &first != &second && second.derives_from(first) &&
      (is_comparison(symbol) || first.find(methods->right) != second.find(methods->right));
  for (const bool asks_right : {is_turned, !is_turned}) {
    if (asks_right && &first == &second && !is_comparison(symbol)) break;
    const Value& self = asks_right ? right : left;
    const Value& other = asks_right ? left : right;
    if (symbol == "!=" && self.as<Instance>() && !python.class_of(self).find("__ne__")) {
      if (const auto is_equal = by_method(python, self, "__eq__", {other}))
        return unary(python, "not", *is_equal);
    }
    if (const auto result =
            by_method(python, self, asks_right ? methods->right : methods->left, {other}))
      return result;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Value> native_operator(Interpreter& python, std::string_view symbol,
                                     const Values& operands) {
  for (const Value& operand : operands) {
    const Value* hook = operand.is_foreign() || operand.object()
                            ? python.class_of(operand).find("__operator__")
                            : nullptr;
    if (!hook) continue;
    Values arguments{Value::lasting(symbol)};
    arguments.insert(arguments.end(), operands.begin(), operands.end());
    const Value result = python.call(Value(*hook), std::move(arguments));
    if (!result.is(python.not_implemented)) return result;
  }
  return std::nullopt;
}

bool shares_operands(std::string_view symbol) {
  return !is_comparison(symbol) && !symbol.starts_with("is") && !symbol.ends_with("in");
}

Value unary(Interpreter& python, std::string_view symbol, const Value& operand) {
  if (operand.unknown()) return operand.unknown()->derived();
  if (symbol == "not" && !is_symbolic(python, operand)) return !is_true(python, operand);
  if (operand.is_integer() && symbol == "~") return ~operand.to_int();
  if (operand.is_number() && symbol != "~")
    return operand.as<double>() ? operand.to_float() * (symbol == "-" ? -1 : 1)
                                : *number_operator(symbol, 0, operand);
  const std::string_view name = symbol == "-" ? "__neg__" : "__pos__";
  if (const auto result = symbol == "not"
                              ? std::nullopt
                              : by_method(python, operand, symbol == "~" ? "__invert__" : name, {}))
    return *result;
  if (const auto result = native_operator(python, symbol, {operand})) return *result;
  if (operand.is_derived()) return unary(python, symbol, operand.plain());
  raise("TypeError", operand.describe(), " has no operator ", symbol);
}

Value binary(Interpreter& python, std::string_view symbol, const Value& left, const Value& right) {
  if (left.is_number() && right.is_number()) {
    if ((left.as<double>() || right.as<double>()) && (symbol == "%" || symbol == "//"))
      python.spend(steps_for_remainder(left.to_float(), right.to_float()));
    if (const auto result = number_operator(symbol, left, right)) return *result;
  }
  if (Unknown* cause = left.unknown() ? left.unknown() : right.unknown()) {
    if (!symbol.starts_with("is"))
      forget_all(python, {left, right}, *cause, shares_operands(symbol) ? Use::Items : Use::Read);
    return cause->derived();
  }
  python.spend(1 + (left.is_string() && symbol.starts_with("is")
                        ? left.to_text().size() / letters_per_step
                        : 0));
  if (symbol.starts_with("is")) return left.is(right) == (symbol == "is");
  const auto nested = python.deeper(800);
  if (symbol.ends_with("in")) return has_item(python, right, left) == (symbol == "in");
  if (const auto result = container_operator(python, symbol, left, right)) return *result;
  if (const auto result = by_methods(python, symbol, left, right)) return *result;
  if (const auto result = native_operator(python, symbol, {left, right})) return *result;
  if (left.is_derived() || right.is_derived())
    return binary(python, symbol, left.plain(), right.plain());
  if (symbol == "==") return left.is(right);
  if (symbol == "!=" && (left.as<Instance>() || right.as<Instance>()) && !left.is_foreign() &&
      !right.is_foreign())
    return !left.is(right);
  if (symbol == "!=") return !is_true(python, binary(python, "==", left, right));
  raise("TypeError", "there is no operator ", symbol, " between ", left.describe(), " and ",
        right.describe());
}

Value in_place(Interpreter& python, std::string_view symbol, const Value& left,
               const Value& right) {
  if (left.is_string() && right.is_string() && symbol == "+")
    return Value::lasting(appended(python, left.to_text(), right.to_text()));
  if (!left.object()) return binary(python, symbol, left, right);
  if (Unknown* cause = left.unknown() ? left.unknown() : right.unknown()) {
    forget_all(python, {left}, *cause);
    return binary(python, symbol, left, right);
  }
  python.escaped.note_store();
  if (const auto result = container_in_place(python, symbol, left, right)) return *result;
  const Methods* methods = methods_of(symbol);
  const auto result =
      methods ? by_method(python, left, Name(cat("__i", methods->left.substr(2))), {right})
              : std::nullopt;
  return result ? *result : binary(python, symbol, left, right);
}

bool is_true(Interpreter& python, const Value& value) {
  if (const auto* flag = value.as<bool>()) return *flag;
  if (value.is_number()) return value.to_float() != 0;
  if (value.is_none()) return false;
  if (value.is_string()) return !value.to_text().empty();
  if (known(value).is_sequence() || value.as<Dict>() || value.as<DictView>() ||
      value.as<RangeObject>())
    return length_of(python, value) > 0;
  if (const auto truth = python.call_special(value, "__bool__")) return truth->to_bool();
  if (python.class_of(value).find("__len__")) return length_of(python, value) > 0;
  return !value.is_derived() || is_true(python, value.plain());
}

bool same_or_equal(Interpreter& python, const Value& a, const Value& b) {
  python.spend(1 + (a.is_string() ? a.to_text().size() / letters_per_step : 0));
  if (a.is_string() && b.is_string()) return a.to_text() == b.to_text();
  if (a.as<int64_t>() && b.as<int64_t>()) return *a.as<int64_t>() == *b.as<int64_t>();
  return known(a).is(b) || is_true(python, binary(python, "==", a, b));
}

bool is_less(Interpreter& python, const Value& a, const Value& b) {
  python.spend(a.is_number() ? 1 : 3);
  if (a.as<int64_t>() && b.as<int64_t>()) return *a.as<int64_t>() < *b.as<int64_t>();
  return is_true(python, binary(python, "<", a, b));
}

uint32_t hash_of(Interpreter& python, const Value& value) {
  const auto of_integer = [](int64_t number) {
    return static_cast<uint32_t>(number ^ (number >> 32));
  };
  if (const auto number = value.whole_number()) return of_integer(*number);
  if (const auto* number = value.as<double>()) {
    const bool is_whole = *number == std::floor(*number) && std::fabs(*number) < 0x1p63;
    return is_whole ? of_integer(static_cast<int64_t>(*number))
                    : of_integer(std::bit_cast<int64_t>(*number));
  }
  if (value.is_string()) {
    python.spend(value.to_text().size() / letters_per_step);
    return hash_of_text(value.to_text());
  }
  const auto* dict = known(value).as<Dict>();
  if (value.is_list() || (dict && dict->class_name() != "frozenset"))
    raise("TypeError", value.describe(), " can change, so it cannot be a key");
  const auto nested = python.deeper();
  uint32_t hash = 0;
  if (dict) {
    for (const Value& item : all_items(python, value)) hash += hash_of(python, item);
    return hash;
  }
  if (value.is_tuple()) {
    python.spend(value.items().size());
    for (const Value& item : value.items()) hash = hash * 1000003 + hash_of(python, item);
    return hash;
  }
  if (const auto* numbers = value.as<RangeObject>()) return hash_of(python, key_of(*numbers));
  if (const auto own = python.call_special(value, "__hash__")) return hash_of(python, *own);
  if (python.class_of(value).find("__hash__"))
    raise("TypeError", value.describe(), " has __eq__ but no __hash__, so it cannot be a key");
  if (value.is_derived()) return hash_of(python, value.plain());
  if (const auto* method = value.as<BoundMethod>()) return python.serial_number(method->function);
  return python.serial_number(value);
}

}  // namespace relax::python
