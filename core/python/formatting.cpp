#include "core/python/formatting.h"

#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "core/python/iteration.h"
#include "core/python/skipping.h"
#include "core/support/utf8.h"

namespace relax::python {
namespace {

std::string quoted(std::string_view text) {
  std::string literal = string_literal(text);
  if (contains(text, '\'') && !contains(text, '"')) return literal;
  std::string out = "'";
  for (size_t i = 1; i + 1 < literal.size(); ++i) {
    if (literal[i] == '\'') out += '\\';
    if (literal[i] == '\\') out += literal[++i] == '"' ? "" : "\\";
    out += literal[i];
  }
  return out + "'";
}

// `literal`, with the letters beyond ASCII escaped that are spaces or controls.
std::string with_visible_letters(std::string literal) {
  if (count_letters(literal) == literal.size()) return literal;
  std::string out;
  for (std::string_view rest = literal; !rest.empty();
       rest.remove_prefix(first_letter(rest).size())) {
    const std::string_view letter = first_letter(rest);
    const uint32_t code = code_point_of(letter);
    const bool is_hidden = code < 0xa0 || code == 0xad || is_space(letter) ||
                           (code >= 0x200b && code <= 0x200f) || code == 0xfeff;
    std::array<char, 12> escape{};
    if (code >= 0x80 && is_hidden)
      std::snprintf(escape.data(), escape.size(), code < 0x100 ? "\\x%02x" : "\\u%04x", code);
    out += escape[0] ? escape.data() : letter;
  }
  return out;
}

// `size` as "d.ddde+xx", with the fewest digits that identify it, and then perhaps zeros.
// std::to_chars does this too, with tables that would add 100 KB to the download.
std::string shortest_scientific(double size) {
  int exponent = 0;
  const bool is_power_of_two = std::frexp(size, &exponent) == 0.5;
  std::array<char, 40> text{};
  for (int decimals = std::isnormal(size) ? 14 : 0;; ++decimals) {
    std::snprintf(text.data(), text.size(), "%.*e", decimals, size);
    if (std::strtod(text.data(), nullptr) == size) return text.data();
    if (!is_power_of_two || decimals != 15) continue;
    // The next double above is further off than the one below, so rounding up may do.
    ++text[decimals + 1];
    if (std::strtod(text.data(), nullptr) == size) return text.data();
  }
}

std::string listed(Interpreter& python, const Value& items) {
  std::string text;
  std::string_view separator;
  for (Cursor cursor(python, items); const auto item = cursor.next();)
    text.append(std::exchange(separator, ", ")).append(repr_of(python, *item));
  return text;
}

std::string repr_of_dict(Interpreter& python, Dict& dict) {
  const std::string_view type = python.class_of(&dict).name();
  const auto entry_text = [&](const Dict::Entry& entry) {
    const std::string key = repr_of(python, entry.key);
    return cat(key, ": ", repr_of(python, entry.value));
  };
  if (type == "Counter" && dict.size() > 0) {
    auto* ranked = make_object<Dict>();
    update(python, *ranked, python.call_method(&dict, "most_common"));
    return cat(type, "(", repr_of(python, ranked), ")");
  }
  const std::string inside =
      dict.is_set() ? listed(python, &dict) : join(map_each(dict.entries(), entry_text));
  if (type == "dict" || (type == "set" && !inside.empty())) return cat("{", inside, "}");
  if (type == "defaultdict")
    return cat(type, "(", repr_of(python, dict.make_missing), ", {", inside, "})");
  return inside.empty() ? cat(type, "()") : cat(type, "({", inside, "})");
}

std::string repr_of_object(Interpreter& python, const Value& value) {
  if (value.is_list()) return cat("[", listed(python, value), "]");
  if (auto* dict = value.as<Dict>()) return repr_of_dict(python, *dict);
  if (value.as<DictView>()) return cat(value.class_name(), "([", listed(python, value), "])");
  if (const auto* slice = value.as<Slice>())
    return cat("slice(", listed(python, Value::tuple({slice->bounds.data(), 3})), ")");
  if (const auto* numbers = value.as<RangeObject>())
    return cat("range(", numbers->start, ", ", numbers->stop,
               numbers->step == 1 ? "" : cat(", ", numbers->step), ")");
  if (const auto* type = value.as<Class>(); type && !type->metaclass)
    return cat("<class '",
               type->definition ? cat("__main__.", type->qualified_name()) : cat(type->path), "'>");
  if (const auto* function = value.as<Function>())
    return cat("<function ", function->def.name, ">");
  if (value.as<Singleton>()) return value.describe();
  if (const auto text = python.call_special(value, "__repr__")) return std::string(text->to_text());
  return cat("<",
             value.as<Path>() || value.as<Native>() ? value.describe()
                                                    : cat(python.class_of(value).name(), " object"),
             ">");
}

}  // namespace

uint64_t steps_for_digits(double number) {
  // Far from 1, C's library works with integers of hundreds of digits.
  return 64 + (std::isfinite(number) && number != 0 ? std::abs(std::ilogb(number)) : 0);
}

std::string repr_of(double number) {
  if (std::isnan(number)) return "nan";
  if (std::isinf(number)) return number > 0 ? "inf" : "-inf";
  if (std::signbit(number)) return "-" + repr_of(-number);
  if (number == 0) return "0.0";
  const std::string text = shortest_scientific(number);
  const size_t mark = text.find('e');
  const int exponent = std::stoi(text.substr(mark + 1));
  std::string digits = text[0] + text.substr(2, std::max<size_t>(mark, 2) - 2);
  digits.erase(digits.find_last_not_of('0') + 1);
  if (exponent < -4 || exponent >= 16)
    return digits.insert(1, digits.size() > 1 ? "." : "") + text.substr(mark);
  if (exponent < 0) return cat("0.", std::string(-exponent - 1, '0'), digits);
  digits.resize(std::max<size_t>(digits.size(), exponent + 2), '0');
  return digits.insert(exponent + 1, ".");
}

std::string repr_of(Interpreter& python, const Value& value) {
  const auto nested = python.deeper(800);
  if (value.is_none()) return "None";
  if (const auto* flag = value.as<bool>()) return *flag ? "True" : "False";
  if (const auto* number = value.as<int64_t>()) return cat(*number);
  if (const auto* number = value.as<double>()) {
    python.spend(steps_for_digits(*number));
    return repr_of(*number);
  }
  std::string text;
  if (value.is_string()) {
    python.spend(value.to_text().size() / 2);
    text = with_visible_letters(quoted(value.to_text()));
  } else if (value.is_tuple()) {
    text = cat("(", listed(python, value), value.items().size() == 1 ? ",)" : ")");
  } else {
    text = repr_of_object(python, known(value));
  }
  python.spend(text.size() / letters_per_step);
  return text;
}

std::string text_of(Interpreter& python, const Value& value) {
  const auto own = value.is_string() ? value : python.call_special(value, "__str__");
  if (!own) return repr_of(python, value);
  python.spend(own->to_text().size() / letters_per_step);
  return std::string(own->to_text());
}

std::string text_or_mark(Interpreter& python, const Value& value) {
  if (value.unknown()) return "?";
  try {
    return text_of(python, value);
  } catch (const NeedsUnknown& error) {
    python.spend_on_throw();
    forget_all(python, {value}, *error.unknown, Use::Read);
    return "?";
  }
}

}  // namespace relax::python
