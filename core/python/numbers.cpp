// Arithmetic. Integers have 64 bits, and what would need more is refused.

#include <cmath>

#include "core/python/operators.h"

namespace relax::python {
namespace {

[[noreturn]] void fail_on_zero() { raise("ZeroDivisionError", "division by zero"); }

int64_t product(int64_t a, int64_t b) {
  int64_t result = 0;
  if (__builtin_mul_overflow(a, b, &result)) fail_on_large_integer();
  return result;
}

int64_t power(int64_t base, int64_t exponent) {
  int64_t result = 1;
  for (; exponent > 0; exponent /= 2) {
    if (exponent % 2 == 1) result = product(result, base);
    if (exponent > 1) base = product(base, base);
  }
  return result;
}

template <typename Number>
std::optional<Value> compared(std::string_view symbol, Number a, Number b) {
  if (symbol == "==") return a == b;
  if (symbol == "!=") return a != b;
  if (symbol == "<") return a < b;
  if (symbol == "<=") return a <= b;
  if (symbol == ">") return a > b;
  if (symbol == ">=") return a >= b;
  return std::nullopt;
}

std::optional<Value> float_operator(std::string_view symbol, double a, double b) {
  if (symbol == "+") return a + b;
  if (symbol == "-") return a - b;
  if (symbol == "*") return a * b;
  if (symbol == "**") {
    if (a == 0 && b < 0) fail_on_zero();
    if (a < 0 && std::isfinite(a) && b != std::floor(b) && !std::isnan(b))
      unsupported("complex numbers are not supported");
    const double result = std::pow(a, b);
    if (std::isinf(result) && std::isfinite(a) && std::isfinite(b))
      raise("OverflowError", "this power is too large");
    return result;
  }
  if (symbol != "/" && symbol != "//" && symbol != "%") return compared(symbol, a, b);
  if (b == 0) fail_on_zero();
  if (symbol == "/") return a / b;
  const double rest = std::fmod(a, b);
  const bool wraps = rest != 0 && (rest < 0) != (b < 0);
  if (symbol == "%") return wraps ? rest + b : std::copysign(rest, b);
  // This is a whole number but for its rounding.
  const double near = (a - rest) / b - (wraps ? 1 : 0);
  const double quotient = std::floor(near) + (near - std::floor(near) > 0.5 ? 1 : 0);
  return quotient == 0 ? std::copysign(0, a / b) : quotient;
}

std::optional<Value> integer_operator(std::string_view symbol, int64_t a, int64_t b) {
  int64_t result = 0;
  if (symbol == "+" || symbol == "-") {
    if (symbol == "+" ? __builtin_add_overflow(a, b, &result)
                      : __builtin_sub_overflow(a, b, &result))
      fail_on_large_integer();
    return result;
  }
  if (symbol == "*") return product(a, b);
  if (symbol == "/" || (symbol == "**" && b < 0))
    return float_operator(symbol, static_cast<double>(a), static_cast<double>(b));
  if (symbol == "**") return power(a, b);
  if (symbol == "//" || symbol == "%") {
    if (b == 0) fail_on_zero();
    if (b == -1) return symbol == "%" ? 0 : product(a, b);
    const bool wraps = a % b != 0 && (a < 0) != (b < 0);
    return symbol == "%" ? a % b + (wraps ? b : 0) : a / b - (wraps ? 1 : 0);
  }
  if (symbol == "&") return a & b;
  if (symbol == "|") return a | b;
  if (symbol == "^") return a ^ b;
  if (symbol != "<<" && symbol != ">>") return compared(symbol, a, b);
  if (b < 0) raise("ValueError", "cannot shift by a negative count");
  if (symbol == ">>") return a >> std::min<int64_t>(b, 63);
  return a == 0 || b == 0 ? a : product(product(a, power(2, b - 1)), 2);
}

}  // namespace

void fail_on_large_integer() { unsupported("an integer past 64 bits is not supported"); }

uint64_t steps_for_remainder(double dividend, double divisor) {
  int high = 0;
  int low = 0;
  std::frexp(dividend, &high);
  std::frexp(divisor, &low);
  return std::clamp(high - low, 0, 2100) / 8;
}

int64_t integer_from(double number) {
  if (std::isnan(number)) raise("ValueError", "NaN is no integer");
  if (std::isinf(number)) raise("OverflowError", "infinity is no integer");
  if (number >= 0x1p63 || number < -0x1p63) fail_on_large_integer();
  return static_cast<int64_t>(number);
}

std::optional<Value> number_operator(std::string_view symbol, const Value& left,
                                     const Value& right) {
  if (left.as<int64_t>() && right.as<int64_t>())
    return integer_operator(symbol, *left.as<int64_t>(), *right.as<int64_t>());
  if (left.as<double>() || right.as<double>()) {
    const double a = left.to_float();
    const double b = right.to_float();
    if (a != b || left.is_integer() == right.is_integer()) return float_operator(symbol, a, b);
    // An integer is compared as it is, and not as the float that is nearest to it.
    const int64_t whole = (left.is_integer() ? left : right).to_int();
    const int64_t excess = a >= 0x1p63 ? -1 : whole - static_cast<int64_t>(a);
    const auto result = compared<int64_t>(symbol, left.is_integer() ? excess : -excess, 0);
    return result ? result : float_operator(symbol, a, b);
  }
  const std::optional<Value> result = integer_operator(symbol, left.to_int(), right.to_int());
  const bool is_logic =
      left.as<bool>() && right.as<bool>() && (symbol == "&" || symbol == "|" || symbol == "^");
  return is_logic ? Value(result->to_bool()) : result;
}

}  // namespace relax::python
