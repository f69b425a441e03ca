// `int`, `float` and `bool`, and the built-in functions of numbers.

#include <bit>
#include <cctype>
#include <charconv>
#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "core/python/builtins/builtins.h"
#include "core/python/formatting.h"
#include "core/python/operators.h"

namespace relax::python {
namespace {

[[noreturn]] void fail_on_text(Interpreter& python, const Value& text, std::string_view wanted) {
  raise("ValueError", repr_of(python, text), " is not ", wanted);
}

// In lower case, without outer spaces, a plus, or the underscores that stand between digits.
std::string bare_number(Interpreter& python, std::string_view written, int (*is_figure)(int)) {
  python.spend(written.size() / 4);
  const std::string_view text = without_outer_spaces(written);
  // The first byte of each digit of another script is one of these.
  if (std::ranges::any_of(text, [](unsigned char byte) { return byte >= 0xd9; }))
    unsupported("a number that is not ASCII is not supported");
  std::string bare;
  for (size_t i = text.starts_with('+') && !text.starts_with("+-") && !text.starts_with("++") ? 1
                                                                                              : 0;
       i < text.size(); ++i) {
    const bool is_inside = i > 0 && i + 1 < text.size() && is_figure(text[i - 1] & 0xff) &&
                           is_figure(text[i + 1] & 0xff);
    if (text[i] != '_' || !is_inside) bare += static_cast<char>(std::tolower(text[i] & 0xff));
  }
  return bare;
}

int64_t parse_integer(Interpreter& python, const Value& text, int64_t base) {
  if (base < 0 || base == 1 || base > 36) raise("ValueError", "a base must be 0, or from 2 to 36");
  std::string digits = bare_number(python, text.to_text(), isalnum);
  const size_t start = digits.starts_with('-') ? 1 : 0;
  for (const auto& [prefix, its_base] : {std::pair{"0b", 2}, {"0o", 8}, {"0x", 16}}) {
    if ((base != 0 && base != its_base) || digits.compare(start, 2, prefix) != 0) continue;
    digits.erase(start, digits.find('-', start) == std::string::npos ? 2 : 0);
    base = its_base;
  }
  int64_t number = 0;
  const char* end = digits.data() + digits.size();
  const auto [stop, error] =
      std::from_chars(digits.data(), end, number, base == 0 ? 10 : static_cast<int>(base));
  if (stop != end || error == std::errc::invalid_argument) fail_on_text(python, text, "an integer");
  if (error != std::errc()) fail_on_large_integer();
  return number;
}

double parse_float(Interpreter& python, const Value& text) {
  const std::string digits = bare_number(python, text.to_text(), isdigit);
  char* stop = nullptr;
  const double number = std::strtod(digits.c_str(), &stop);
  if (digits.empty() || stop != digits.data() + digits.size() ||
      digits.find_first_of("x( ") != std::string::npos)
    fail_on_text(python, text, "a number");
  return number;
}

Value make_integer(Arguments& a) {
  const Value value = a.given("x").value_or(0);
  if (const auto base = a.given("base")) return parse_integer(a.python, value, base->to_int());
  if (value.plain().is_string()) return parse_integer(a.python, value, 10);
  if (const auto* number = value.as<double>()) return integer_from(*number);
  if (const auto number = value.whole_number()) return *number;
  if (const auto own = a.python.call_special(value, "__int__")) return *own;
  return as_index(a.python, value);
}

Value make_float(Arguments& a) {
  const Value value = a.given("x").value_or(0);
  return value.plain().is_string() ? parse_float(a.python, value) : as_float(a.python, value);
}

Value absolute(Arguments& a) {
  const Value value = a.required("x");
  if (value.as<double>()) return std::fabs(value.to_float());
  if (const auto own = a.python.call_special(value, "__abs__")) return *own;
  if (!value.whole_number()) value.fail_expecting("a number");
  return unary(a.python, value.to_int() < 0 ? "-" : "+", value.to_int());
}

// Halves go to the even neighbour.
Value round_integer(int64_t number, int64_t digits) {
  if (digits >= 0) return number;
  const int64_t unit = number_operator("**", 10, -std::max<int64_t>(digits, -19))->to_int();
  const int64_t below = number_operator("//", number, unit)->to_int();
  const int64_t twice_rest = 2 * number_operator("%", number, unit)->to_int();
  const bool goes_up = twice_rest > unit || (twice_rest == unit && below % 2 != 0);
  return *number_operator("*", below + (goes_up ? 1 : 0), unit);
}

Value round_float(Interpreter& python, double number, int64_t digits) {
  constexpr int most_digits = 330;  // No double has one that matters further from the point.
  if (!std::isfinite(number) || digits > most_digits) return number;
  python.spend(steps_for_digits(number));
  if (digits < 0)
    return std::copysign(
        number - std::remainder(number, std::pow(10, -static_cast<double>(digits))), number);
  std::array<char, size_t{2} * most_digits> text{};
  python.spend(std::snprintf(text.data(), text.size(), "%.*f", static_cast<int>(digits), number));
  return std::strtod(text.data(), nullptr);
}

Value round(Arguments& a) {
  const Value value = a.required("number");
  const std::optional<Value> digits = a.optional("ndigits");
  if (const auto own =
          a.python.call_special(value, "__round__", digits ? Values{*digits} : Values()))
    return *own;
  if (value.whole_number()) return round_integer(value.to_int(), digits ? digits->to_int() : 0);
  if (!digits) return integer_from(std::nearbyint(value.to_float()));
  return round_float(a.python, value.to_float(), digits->to_int());
}

Value power(Arguments& a) {
  const Value base = a.required("base");
  const Value exponent = a.required("exp");
  return a.optional("mod") ? not_supported(a) : binary(a.python, "**", base, exponent);
}

Value divide(Arguments& a) {
  const Value left = a.required("x");
  const Value right = a.required("y");
  if (const auto own = a.python.call_special(left, "__divmod__", {right})) return *own;
  return Value::tuple({binary(a.python, "//", left, right), binary(a.python, "%", left, right)});
}

Value in_base(Arguments& a, std::string_view format) {
  return format_field(a.python, as_index(a.python, a.required("x")), "", format);
}

uint64_t size_of_self(Arguments& a) {
  const int64_t number = a.self().to_int();
  return number < 0 ? 0 - static_cast<uint64_t>(number) : number;
}

constexpr Member functions[] = {
    {"abs", absolute},
    {"round", round},
    {"pow", power},
    {"divmod", divide},
    {"bin", [](Arguments& a) { return in_base(a, "#b"); }},
    {"oct", [](Arguments& a) { return in_base(a, "#o"); }},
    {"hex", [](Arguments& a) { return in_base(a, "#x"); }},
};

constexpr Member of_int[] = {
    {"__new__", make_integer},
    {"bit_length", [](Arguments& a) -> Value { return std::bit_width(size_of_self(a)); }},
    {"bit_count", [](Arguments& a) -> Value { return std::popcount(size_of_self(a)); }},
    {"numerator", not_supported, Member::Property},
    {"denominator", not_supported, Member::Property},
    {"to_bytes", not_supported},
    {"from_bytes", not_supported, Member::Static},
};

constexpr Member of_float[] = {
    {"__new__", make_float},
    {"hex", not_supported},
    {"fromhex", not_supported, Member::Static},
};

constexpr Member of_both[] = {
    {"is_integer",
     [](Arguments& a) -> Value {
       return a.self().to_float() - std::floor(a.self().to_float()) == 0;
     }},
    {"real", not_supported, Member::Property},
    {"imag", not_supported, Member::Property},
    {"conjugate", not_supported},
    {"as_integer_ratio", not_supported},
};

constexpr Member of_bool[] = {
    {"__new__", [](Arguments& a) -> Value { return is_true(a.python, a.get("x", false)); }},
};

constexpr Namespace namespaces[] = {
    module("builtins", functions), type("int", of_int),    type("int", of_both),
    type("float", of_float),       type("float", of_both), type("bool", of_bool, "int"),
};

}  // namespace

int64_t as_index(Interpreter& python, const Value& value) {
  if (const auto number = value.whole_number()) return *number;
  return python.call_special(value, "__index__").value_or(value).to_int();
}

double as_float(Interpreter& python, const Value& value) {
  if (value.is_number()) return value.to_float();
  if (const auto own = python.call_special(value, "__float__")) return own->to_float();
  return python.call_special(value, "__index__").value_or(value).to_float();
}

Namespaces number_namespaces() { return namespaces; }

}  // namespace relax::python
