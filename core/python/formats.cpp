// The three ways to put values into a string, which share one description of a field's format.

#include <charconv>
#include <cmath>
#include <cstdio>

#include "core/python/exceptions.h"
#include "core/python/formatting.h"
#include "core/python/letters.h"
#include "core/python/operators.h"
#include "core/python/subscripts.h"

namespace relax::python {
namespace {

constexpr int widest = 10'000;

struct Format {
  std::string_view fill = " ";
  char align = 0;
  char sign = 0;
  bool is_alternate = false;  // With "0x" and the like, or with a point always.
  bool has_zero = false;
  int width = 0;
  char grouping = 0;
  int precision = -1;
  char type = 0;
};

// The first letter of `rest` if it is one of `letters`, and else 0.
char take(std::string_view& rest, std::string_view letters) {
  if (rest.empty() || !contains(letters, rest[0])) return 0;
  return std::exchange(rest, rest.substr(1))[0];
}

int take_number(std::string_view& rest) {
  int number = 0;
  while (const char digit = take(rest, "0123456789")) {
    number = number * 10 + (digit - '0');
    if (number > widest) unsupported("a format wider than ", widest, " is not supported");
  }
  return number;
}

Format read_format(const std::string_view written) {
  constexpr std::string_view alignments = "<>^=";
  std::string_view rest = written;
  Format format;
  const std::string_view first = first_letter(rest);
  const bool has_fill = rest.size() > first.size() && contains(alignments, rest[first.size()]);
  if (has_fill) {
    format.fill = first;
    rest.remove_prefix(first.size());
  }
  format.align = take(rest, alignments);
  format.sign = take(rest, "+- ");
  format.is_alternate = take(rest, "#") != 0;
  format.has_zero = !has_fill && take(rest, "0");
  if (format.has_zero) format.fill = "0";
  format.width = take_number(rest);
  format.grouping = take(rest, ",_");
  if (rest.size() > 1 && is_digit(rest[1]) && take(rest, ".")) format.precision = take_number(rest);
  format.type = take(rest, "bcdeEfFgGosxX%");
  if (rest == "n" || rest.starts_with('z'))
    unsupported("the format '", rest[0], "' is not supported");
  if (!rest.empty()) raise("ValueError", string_literal(written), " is not a format");
  return format;
}

std::string padded(const Format& format, char usual, std::string_view sign, std::string_view body) {
  const size_t room = std::max<ptrdiff_t>(
      0, format.width - static_cast<ptrdiff_t>(sign.size() + count_letters(body)));
  const char align = format.align ? format.align : usual;
  const size_t before = align == '<' ? 0 : room / (align == '^' ? 2 : 1);
  std::string out(align == '=' ? sign : "");
  for (size_t i = 0; i <= room; ++i) {
    if (i == before) out.append(align == '=' ? "" : sign).append(body);
    if (i < room) out += format.fill;
  }
  return out;
}

std::string float_digits(double size, const Format& format) {
  if (format.type == '%')
    return float_digits(
               size * 100,
               {.is_alternate = format.is_alternate, .precision = format.precision, .type = 'f'}) +
           "%";
  const int precision = format.precision < 0 ? 6 : format.precision;
  const auto printed = [&](char type, int decimals) {
    std::string digits(decimals + 320, '\0');  // The largest double has 309.
    digits.resize(std::snprintf(digits.data(), digits.size(),
                                cat(format.is_alternate ? "%#.*" : "%.*", type).c_str(), decimals,
                                size));
    return digits;
  };
  if (format.type) return printed(format.type, precision);
  if (format.precision < 0 || !std::isfinite(size)) {
    std::string digits = repr_of(size);
    const bool lacks_point = format.is_alternate && std::isfinite(size) && !contains(digits, '.');
    return lacks_point ? digits.insert(1, ".") : digits;
  }
  // As "g", but a whole number has ".0", and takes an exponent where that would be one digit more.
  std::string digits = printed('g', precision);
  if (!std::ranges::all_of(digits, is_digit) && !digits.ends_with('.')) return digits;
  if (std::ssize(digits) < precision) return digits + ".0";
  digits = printed('e', std::max(precision - 1, 0));
  if (format.is_alternate) return digits;
  const size_t mark = digits.find('e');
  const size_t last = contains(digits, '.') ? digits.find_last_not_of('0', mark - 1) : mark - 1;
  return digits.substr(0, digits[last] == '.' ? last : last + 1) + digits.substr(mark);
}

std::string integer_digits(uint64_t size, char type) {
  const size_t kind = std::string_view("boxX").find(type);
  std::array<char, 64> digits{};
  const int base = kind == std::string_view::npos ? 10 : std::array{2, 8, 16, 16}[kind];
  std::string text(digits.data(),
                   std::to_chars(digits.data(), digits.data() + digits.size(), size, base).ptr);
  for (char& digit : text)
    digit = type == 'X' && digit >= 'a' ? static_cast<char>(digit - 'a' + 'A') : digit;
  return text;
}

std::string format_number(const Value& number, const Format& format) {
  const bool wants_integer = contains(std::string_view("bcdoxX"), format.type);
  const bool is_negative = std::signbit(number.to_float()) && !std::isnan(number.to_float());
  std::string sign = is_negative ? "-" : "";
  if (!is_negative && format.sign && format.sign != '-') sign = format.sign;
  std::string body;
  if (format.type == 'c') {
    body = letter_of(number.to_int());
  } else if (number.is_integer() && (wants_integer || !format.type)) {
    const auto bits = static_cast<uint64_t>(number.to_int());
    body = integer_digits(is_negative ? 0 - bits : bits, format.type);
    body.insert(0, std::max<ptrdiff_t>(0, format.precision - std::ssize(body)), '0');
    if (format.is_alternate && wants_integer && format.type != 'd') sign += cat("0", format.type);
  } else {
    body = float_digits(std::fabs(number.to_float()), format);
  }
  if (format.grouping) {
    const bool is_decimal = !wants_integer || format.type == 'd';
    const ptrdiff_t group = is_decimal ? 3 : 4;
    ptrdiff_t whole =
        is_decimal ? std::ranges::find_if_not(body, is_digit) - body.begin() : std::ssize(body);
    // Zeros that fill the width are grouped too.
    const ptrdiff_t room = format.width - std::ssize(sign) - (std::ssize(body) - whole);
    if (format.fill == "0" && format.align == '=' && whole > 0) {
      const ptrdiff_t zeros = std::max<ptrdiff_t>(0, room - (room - 1) / (group + 1) - whole);
      body.insert(0, zeros, '0');
      whole += zeros;
    }
    std::string grouped;
    for (ptrdiff_t i = 0; i < whole; ++i) {
      if (i > 0 && (whole - i) % group == 0) grouped += format.grouping;
      grouped += body[i];
    }
    body.replace(0, whole, grouped);
  }
  return padded(format, '>', sign, body);
}

std::string format_text(std::string_view text, const Format& format) {
  return padded(
      format, '<', "",
      format.precision < 0 ? text : text.substr(0, offset_of_letter(text, format.precision)));
}

// Of the formats in braces, not each suits each value.
bool suits(const Format& format, const Value& value) {
  const auto has_type = [&](std::string_view types) { return contains(types, format.type); };
  if (!value.is_number())
    return (!format.type || format.type == 's') && !format.sign && !format.is_alternate &&
           !format.grouping && format.align != '=';
  if (has_type("eEfFgG%") || (!format.type && value.as<double>())) return true;
  if (value.as<double>() || format.type == 's' || format.precision >= 0) return false;
  if (format.type == 'c') return !format.sign && !format.is_alternate && !format.grouping;
  return format.grouping != ',' || !has_type("boxX");
}

uint64_t cost_of(const Format& format, const Value& value) {
  const bool is_float = value.as<double>() || contains(std::string_view("eEfFgG%"), format.type);
  return 6 + (is_float ? steps_for_digits(value.to_float()) : 0) +
         (format.width + std::max(format.precision, 0)) / 2;
}

// The value that `{name}` stands for, such as `{}`, `{0.shape}` or `{sizes[1]}`.
Value named_field(std::string_view name, const Arguments& arguments, size_t& next) {
  Interpreter& python = arguments.python;
  const auto take_word = [&] {
    const std::string_view word = name.substr(0, name.find_first_of(".[]"));
    name.remove_prefix(word.size());
    return word;
  };
  const auto as_key = [](std::string_view word) {
    return !word.empty() && std::ranges::all_of(word, is_digit) ? Value(take_number(word))
                                                                : Value(word);
  };
  const Value key = as_key(take_word());
  Value value;
  if (key.is_string() && !key.to_text().empty()) {
    const auto found =
        std::ranges::find(arguments.keywords, key.to_text(), &Arguments::Keyword::name);
    if (found == arguments.keywords.end()) raise_with(python, "KeyError", {key});
    value = found->value;
  } else {
    value = arguments.positional[position_in(arguments.positional.size(),
                                             key.is_string() ? Value(next++) : key)];
  }
  while (const char opener = take(name, ".[")) {
    value = opener == '.' ? python.attribute(value, Name(take_word()))
                          : item_of(python, value, as_key(take_word()));
    take(name, "]");
  }
  return value;
}

std::string fill_braces(std::string_view rest, const Arguments& arguments, size_t& next) {
  const auto nested = arguments.python.deeper();
  arguments.python.spend(rest.size() / 4);
  std::string out;
  for (size_t brace = 0; (brace = rest.find_first_of("{}")) != std::string_view::npos;) {
    arguments.python.spend(1 + arguments.keywords.size() / 8);
    out += rest.substr(0, brace);
    rest.remove_prefix(brace);
    if (rest.starts_with("{{") || rest.starts_with("}}")) {
      out += std::exchange(rest, rest.substr(2))[0];
      continue;
    }
    size_t end = 1;
    for (int depth = 1; end < rest.size() && (rest[end] != '}' || --depth > 0); ++end)
      depth += rest[end] == '{' ? 1 : 0;
    if (rest[0] == '}' || end == rest.size())
      raise("ValueError", "a single '", rest[0], "' in a format");
    const std::string_view field = rest.substr(1, end - 1);
    const size_t colon = std::min(field.find(':'), field.size());
    const size_t mark = std::min(field.find('!'), colon);
    const Value value = named_field(field.substr(0, mark), arguments, next);
    const std::string format =
        fill_braces(field.substr(std::min(colon + 1, field.size())), arguments, next);
    out += format_field(arguments.python, value, mark < colon ? field.substr(mark + 1, 1) : "",
                        format);
    rest.remove_prefix(end + 1);
  }
  return out += rest;
}

}  // namespace

std::string format_field(Interpreter& python, const Value& value, std::string_view conversion,
                         std::string_view format) {
  const auto nested = python.deeper(700);
  if (conversion.empty() && value.as<Instance>()) {
    if (const auto own = python.call_special(value, "__format__", {format}))
      return std::string(own->to_text());
  }
  if (!conversion.empty() && conversion != "r" && conversion != "s")
    unsupported("the conversion !", conversion, " is not supported");
  if (format.empty()) return conversion == "r" ? repr_of(python, value) : text_of(python, value);
  const bool is_number = conversion.empty() && (value.is_number() || value.whole_number());
  if (conversion.empty() && !is_number && !known(value).plain().is_string())
    raise("TypeError", value.describe(), " takes no format");
  const std::string plain = is_number ? "" : format_field(python, value, conversion, "");
  const Value number = !is_number || value.is_number() ? value : value.to_int();
  Format options = read_format(format);
  if (!suits(options, is_number ? number : Value()))
    raise("ValueError", "the format ", string_literal(format), " is not for ",
          is_number ? value.describe() : "a string");
  if (is_number && options.has_zero && !options.align) options.align = '=';
  const std::string text = is_number ? format_number(number, options) : format_text(plain, options);
  python.spend(cost_of(options, value) + text.size() / 2 + format.size() / 4);
  return text;
}

std::string format_by_braces(std::string_view text, Arguments& arguments) {
  size_t next = 0;
  return fill_braces(text, arguments.remaining(), next);
}

std::string format_by_percent(Interpreter& python, std::string_view text, const Value& values) {
  const List<Value> given = values.plain().is_tuple() ? values.to_items() : List<Value>{values};
  const auto nested = python.deeper();
  size_t next = 0;
  std::string out;
  python.spend(text.size() / letters_per_step);
  for (size_t mark = 0; (mark = text.find('%')) != std::string_view::npos;) {
    out += text.substr(0, mark);
    text.remove_prefix(mark + 1);
    python.spend(1);
    if (take(text, "%")) {
      out += '%';
      continue;
    }
    const size_t closer = text.starts_with('(') ? text.find(')') : std::string_view::npos;
    const bool is_named = closer != std::string_view::npos;
    if (!is_named && next == given.size()) raise("TypeError", "this format needs more values");
    Value value = is_named ? item_of(python, values, text.substr(1, closer - 1)) : given[next++];
    text.remove_prefix(closer + 1);
    Format format{.align = '>'};
    while (const char flag = take(text, "-+ #0")) {
      if (flag == '-')
        format = {.align = '<', .sign = format.sign, .is_alternate = format.is_alternate};
      if (flag == '0' && format.align != '<') format.align = '=';
      if (flag == '+' || (flag == ' ' && !format.sign)) format.sign = flag;
      format.is_alternate = format.is_alternate || flag == '#';
    }
    format.width = take_number(text);
    if (take(text, ".")) format.precision = take_number(text);
    const char type = take(text, "cdeEfFgGiorsxX");
    if (const char other = type ? '\0' : take(text, "*ahlLu"))
      unsupported("'", other, "' after a '%' is not supported");
    if (!type) raise("ValueError", "a '%' in a format must be followed by a letter such as s or d");
    if (type == 's' || type == 'r' || (type == 'c' && value.is_string())) {
      if (format.align == '=') format.align = '>';
      out += format_text(type == 'r' ? repr_of(python, value) : text_of(python, value), format);
    } else {
      if (!value.whole_number() && !value.as<double>())
        value = python.call_special(value, type == 'd' || type == 'i' ? "__int__" : "__float__")
                    .value_or(value);
      if (!value.whole_number() &&
          (!value.as<double>() || contains(std::string_view("coxX"), type)))
        raise("TypeError", "%", type, " needs a number, but this is ", value.describe());
      format.type = type == 'i' ? 'd' : type;
      if (format.align == '=') format.fill = "0";
      if (!value.as<double>() || format.type == 'd')
        value = value.as<double>() ? integer_from(value.to_float()) : value.to_int();
      out += format_number(value, format);
    }
    python.spend(cost_of(format, value));
  }
  if (next < given.size() && !values.as<Dict>() && !values.is_list())
    raise("TypeError", "this format has too many values");
  return out += text;
}

}  // namespace relax::python
