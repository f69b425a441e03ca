#include <cmath>
#include <numbers>
#include <numeric>

#include "core/python/iteration.h"
#include "core/python/modules/modules.h"
#include "core/python/operators.h"

namespace relax::python {
namespace {

double real(Arguments& a, std::string_view name = "x") {
  return as_float(a.python, a.required(name));
}

// C gives a NaN or an infinity where Python raises. At 0 and 1 an infinity is a pole.
double checked(Arguments& a, double result, double x, double y = 0) {
  const bool is_new_infinity = std::isinf(result) && std::isfinite(x) && std::isfinite(y);
  if ((std::isnan(result) && !std::isnan(x) && !std::isnan(y)) ||
      (is_new_infinity && (x == 0 || std::fabs(x) == 1)))
    raise("ValueError", a.callee, " is not defined for this number");
  if (is_new_infinity) raise("OverflowError", "the result of ", a.callee, " is too large");
  return result;
}

template <double (*function)(double)>
Value of_one(Arguments& a) {
  const double x = real(a);
  return checked(a, function(x), x);
}

template <double (*function)(double, double)>
Value of_two(Arguments& a) {
  const double x = real(a);
  const double y = real(a, "y");
  a.python.spend(steps_for_remainder(x, y));
  return checked(a, function(x, y), x, y);
}

Value logarithm(Arguments& a) {
  const Value natural = of_one<std::log>(a);
  return a.empty() ? natural : binary(a.python, "/", natural, of_one<std::log>(a));
}

Value to_integer(Arguments& a, std::string_view method, double (*function)(double)) {
  const Value x = a.required("x");
  if (const auto own = a.python.call_special(x, method)) return *own;
  return x.whole_number() ? x.to_int() : integer_from(function(as_float(a.python, x)));
}

int64_t natural(Arguments& a) {
  const int64_t number = as_index(a.python, a.required("n"));
  if (number < 0) raise("ValueError", a.callee, " is not defined for a negative number");
  return number;
}

int64_t size_of(Interpreter& python, const Value& value) {
  const int64_t number = as_index(python, value);
  return unary(python, number < 0 ? "-" : "+", number).to_int();
}

Value greatest_divisor(Arguments& a) {
  int64_t result = 0;
  for (const Value& value : a.rest()) result = std::gcd(result, size_of(a.python, value));
  return result;
}

Value least_multiple(Arguments& a) {
  int64_t result = 1;
  for (const Value& value : a.rest()) {
    const int64_t size = size_of(a.python, value);
    result = size == 0 ? 0 : binary(a.python, "*", result / std::gcd(result, size), size).to_int();
  }
  return result;
}

Value product(Arguments& a) {
  Cursor cursor(a.python, a.required("iterable"));
  Value result = a.given("start").value_or(1);
  while (const auto item = cursor.next()) result = binary(a.python, "*", result, *item);
  return result;
}

Value factorial(Arguments& a) {
  Value result = 1;
  for (int64_t factor = natural(a); factor > 1; --factor)
    result = binary(a.python, "*", result, factor);
  return result;
}

Value integer_root(Arguments& a) {
  const int64_t number = natural(a);
  auto root = static_cast<int64_t>(std::sqrt(static_cast<double>(number))) + 1;
  while (root > 0 && root > number / root) --root;
  return root;
}

Value choose(Arguments& a) {
  const int64_t all = natural(a);
  const int64_t taken = natural(a);
  int64_t ways = taken > all ? 0 : 1;
  for (int64_t i = 1; i <= std::min(taken, all - taken); ++i) {
    const int64_t common = std::gcd(ways, i);
    ways = binary(a.python, "*", ways / common, (all - i + 1) / (i / common)).to_int();
  }
  return ways;
}

Value mantissa_and_exponent(Arguments& a) {
  const double x = real(a);
  int exponent = 0;
  const double mantissa = std::frexp(x, &exponent);
  return Value::tuple({mantissa, std::isfinite(x) ? exponent : 0});
}

Value scaled(Arguments& a) {
  const double x = real(a);
  const double result = std::ldexp(
      x, static_cast<int>(std::clamp<int64_t>(a.required("i").to_int(), -10'000, 10'000)));
  return checked(a, result, std::isfinite(x) ? 2 : x);
}

Value is_close(Arguments& a) {
  const double x = real(a, "a");
  const double y = real(a, "b");
  const double relative = a.get("rel_tol", 1e-9).to_float() * std::max(std::fabs(x), std::fabs(y));
  const double allowed = std::max(relative, a.get("abs_tol", 0).to_float());
  return x == y || (std::isfinite(x) && std::isfinite(y) && std::fabs(x - y) <= allowed);
}

constexpr Member math[] = {
    {"pi", [](Arguments&) -> Value { return std::numbers::pi; }, Member::Property},
    {"e", [](Arguments&) -> Value { return std::numbers::e; }, Member::Property},
    {"tau", [](Arguments&) -> Value { return 2 * std::numbers::pi; }, Member::Property},
    {"inf", [](Arguments&) -> Value { return HUGE_VAL; }, Member::Property},
    {"nan", [](Arguments&) -> Value { return std::nan(""); }, Member::Property},
    {"sqrt", of_one<std::sqrt>},
    {"exp", of_one<std::exp>},
    {"log", logarithm},
    {"log2", of_one<std::log2>},
    {"log10", of_one<std::log10>},
    {"log1p", of_one<std::log1p>},
    {"sin", of_one<std::sin>},
    {"cos", of_one<std::cos>},
    {"tan", of_one<std::tan>},
    {"atan", of_one<std::atan>},
    {"asin", of_one<std::asin>},
    {"acos", of_one<std::acos>},
    {"sinh", of_one<std::sinh>},
    {"cosh", of_one<std::cosh>},
    {"exp2", of_one<std::exp2>},
    {"expm1", of_one<std::expm1>},
    {"hypot", of_two<std::hypot>},
    {"radians", [](Arguments& a) -> Value { return real(a) * (std::numbers::pi / 180); }},
    {"degrees", [](Arguments& a) -> Value { return real(a) * (180 / std::numbers::pi); }},
    {"frexp", mantissa_and_exponent},
    {"ldexp", scaled},
    {"comb", choose},
    {"tanh", of_one<std::tanh>},
    {"erf", of_one<std::erf>},
    {"fabs", of_one<std::fabs>},
    {"pow", of_two<std::pow>},
    {"fmod", of_two<std::fmod>},
    {"atan2", of_two<std::atan2>},
    {"copysign", of_two<std::copysign>},
    {"floor", [](Arguments& a) { return to_integer(a, "__floor__", std::floor); }},
    {"ceil", [](Arguments& a) { return to_integer(a, "__ceil__", std::ceil); }},
    {"trunc", [](Arguments& a) { return to_integer(a, "__trunc__", std::trunc); }},
    {"isnan", [](Arguments& a) -> Value { return std::isnan(real(a)); }},
    {"isinf", [](Arguments& a) -> Value { return std::isinf(real(a)); }},
    {"isfinite", [](Arguments& a) -> Value { return std::isfinite(real(a)); }},
    {"isclose", is_close},
    {"gcd", greatest_divisor},
    {"lcm", least_multiple},
    {"prod", product},
    {"factorial", factorial},
    {"isqrt", integer_root},
};

constexpr Namespace namespaces[] = {module("math", math)};

}  // namespace

Namespaces math_namespaces() { return namespaces; }

}  // namespace relax::python
