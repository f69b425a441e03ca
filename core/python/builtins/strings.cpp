// `str` and its methods.

#include <cctype>

#include "core/python/builtins/builtins.h"
#include "core/python/formatting.h"
#include "core/python/iteration.h"
#include "core/python/letters.h"

namespace relax::python {
namespace {

using Text = std::string_view;

enum Side : uint8_t { Left = 1, Right = 2, Both = 3 };

// `self`, for a method that goes through all of it.
Text whole(Arguments& a) {
  a.python.spend(a.self().to_text().size() / 5);
  return a.self().to_text();
}

// The same, for one that would need Unicode's tables for any other text.
Text ascii(Arguments& a) {
  const Text text = whole(a);
  if (std::ranges::any_of(text, [](unsigned char byte) { return byte >= 0x80; }))
    known(&a.python.unknown(cat(a.callee, " of a string that is not ASCII is not supported")));
  return text;
}

size_t find_from(Side side, Interpreter& python, Text text, Text part) {
  return side == Left ? find_text(python, text, part) : find_last_text(python, text, part);
}

Text stripped(Text text, Side sides, FunctionRef<bool(Text)> goes) {
  while ((sides & Left) != 0 && !text.empty() && goes(first_letter(text)))
    text.remove_prefix(first_letter(text).size());
  while ((sides & Right) != 0 && !text.empty() && goes(last_letter(text)))
    text.remove_suffix(last_letter(text).size());
  return text;
}

template <Side sides>
Value strip(Arguments& a) {
  const std::optional<Value> letters = a.optional("chars");
  return Value::lasting(stripped(whole(a), sides, [&](Text letter) {
    return letters ? find_text(a.python, letters->to_text(), letter) != Text::npos
                   : is_space(letter);
  }));
}

// Takes from `rest` what lies on `side` of the first separator, and that. Nothing if there is none.
std::optional<Text> cut(Interpreter& python, Text& rest, Text separator, Side side) {
  if (separator.empty()) raise("ValueError", "the separator is empty");
  const size_t at = find_from(side, python, rest, separator);
  if (at == Text::npos) return std::nullopt;
  const Text before = rest.substr(0, at);
  const Text after = rest.substr(at + separator.size());
  rest = side == Left ? after : before;
  return side == Left ? before : after;
}

// The same for a run of spaces, with which `rest` does not start.
std::optional<Text> cut_word(Text& rest, Side side) {
  const Text others = stripped(rest, side, [](Text letter) { return !is_space(letter); });
  if (others.empty()) return std::nullopt;
  const Text word = rest.substr(side == Left ? 0 : others.size(), rest.size() - others.size());
  rest = stripped(others, side, [](Text letter) { return is_space(letter); });
  return word;
}

Value split(Arguments& a, Side side) {
  const std::optional<Value> separator = a.optional("sep");
  const int64_t most = a.get("maxsplit", -1).to_int();
  Text rest = stripped(whole(a), side, [&](Text letter) { return !separator && is_space(letter); });
  Values parts;
  while (std::ssize(parts) != most) {
    const auto part =
        separator ? cut(a.python, rest, separator->to_text(), side) : cut_word(rest, side);
    if (!part) break;
    a.python.spend(steps_per_item);
    parts.push_back(Value::lasting(*part));
  }
  if (separator || !rest.empty()) parts.push_back(Value::lasting(rest));
  if (side == Right) std::ranges::reverse(parts);
  return Value::list(std::move(parts));
}

Value split_lines(Arguments& a) {
  const bool keeps_ends = a.get("keepends", false).to_bool();
  const auto is_inside = [](Text letter) {
    constexpr uint32_t ends[] = {'\n', '\r', '\v', '\f', 0x1c, 0x1d, 0x1e, 0x85, 0x2028, 0x2029};
    return !contains(ends, code_point_of(letter));
  };
  Values lines;
  for (Text rest = whole(a); !rest.empty();) {
    const Text after = stripped(rest, Left, is_inside);
    const size_t length = rest.size() - after.size();
    const size_t end = length + (after.starts_with("\r\n") ? 2 : first_letter(after).size());
    a.python.spend(steps_per_item);
    lines.push_back(Value::lasting(rest.substr(0, keeps_ends ? end : length)));
    rest.remove_prefix(end);
  }
  return Value::list(std::move(lines));
}

Value partition(Arguments& a, Side side) {
  const Value separator = a.required("sep");
  Text rest = a.self().to_text();
  const auto part = cut(a.python, rest, separator.to_text(), side);
  Values parts = part ? Values{Value::lasting(*part), separator, Value::lasting(rest)}
                      : Values{a.self(), "", ""};
  if (side == Right) std::ranges::reverse(parts);
  return Value::tuple(parts);
}

Value join_items(Arguments& a) {
  std::string text;
  Text separator;
  for (const Value& item : all_items(a.python, a.required("iterable"))) {
    a.python.spend((separator.size() + item.to_text().size()) / letters_per_step);
    text.append(std::exchange(separator, a.self().to_text())).append(item.to_text());
  }
  return text;
}

Value replace(Arguments& a) {
  const Text old = a.required("old").to_text();
  const Text fresh = a.required("new").to_text();
  const int64_t most = a.get("count", -1).to_int();
  std::string text;
  Text rest = whole(a);
  for (int64_t done = 0; done != most; ++done) {
    // An empty string is found before the first letter, and after each.
    if (old.empty() && done > 0 && rest.empty()) break;
    const size_t at =
        old.empty() && done > 0 ? first_letter(rest).size() : find_text(a.python, rest, old);
    if (at == Text::npos) break;
    a.python.spend(1 + fresh.size() / letters_per_step);
    text.append(rest.substr(0, at)).append(fresh);
    rest.remove_prefix(at + old.size());
  }
  return text.append(rest);
}

// The part of `self` between the arguments `start` and `end`. Nothing where they cross.
std::optional<Text> window(Arguments& a) {
  if (a.empty()) return a.self().to_text();
  const Text text = whole(a);
  const auto size = static_cast<int64_t>(count_letters(text));
  const Slice slice({a.get("start", 0), a.get("end", size), {}});
  const RangeObject letters = slice.positions(size);
  if (letters.start > letters.stop || slice.bounds[0].to_int() > size) return std::nullopt;
  return text.substr(0, offset_of_letter(text, letters.stop))
      .substr(offset_of_letter(text, letters.start));
}

int64_t find(Arguments& a, Side side) {
  const Text part = a.required("sub").to_text();
  const std::optional<Text> text = window(a);
  const size_t at = text ? find_from(side, a.python, *text, part) : Text::npos;
  if (at == Text::npos) return -1;
  const Text before = a.self().to_text().substr(0, text->data() - a.self().to_text().data() + at);
  a.python.spend(before.size() / letters_per_step);
  return static_cast<int64_t>(count_letters(before));
}

Value index(Arguments& a, Side side) {
  const int64_t position = find(a, side);
  if (position < 0) raise("ValueError", "the string does not have this part");
  return position;
}

Value count(Arguments& a) {
  const Text part = a.required("sub").to_text();
  std::optional<Text> rest = window(a);
  if (rest && part.empty()) return length_of(a.python, Value::lasting(*rest)) + 1;
  int64_t found = 0;
  while (rest && cut(a.python, *rest, part, Left)) ++found;
  return found;
}

bool has_affix(Interpreter& python, Text text, Text affix, Side side) {
  python.spend(1 + affix.size() / letters_per_step);
  return side == Left ? text.starts_with(affix) : text.ends_with(affix);
}

Value has_any_affix(Arguments& a, Side side) {
  const Value given = a.required("prefix");
  const std::optional<Text> text = window(a);
  return std::ranges::any_of(
      given.is_tuple() ? given.items() : std::span(&given, 1), [&](const Value& affix) {
        return has_affix(a.python, text.value_or(""), affix.to_text(), side) && text;
      });
}

Value without_affix(Arguments& a, Side side) {
  const Text text = a.self().to_text();
  const Text affix = a.required("prefix").to_text();
  if (!has_affix(a.python, text, affix, side)) return Value::lasting(text);
  return Value::lasting(text.substr(side == Left ? affix.size() : 0, text.size() - affix.size()));
}

// `is_upper` is given the letter before, which is 0 for the first.
Value in_case(Arguments& a, bool (*is_upper)(char before)) {
  std::string text(ascii(a));
  char before = 0;
  for (char& letter : text)
    before = letter =
        static_cast<char>(is_upper(before) ? std::toupper(letter) : std::tolower(letter));
  return text;
}

template <int (*is_of_kind)(int)>
Value is_all(Arguments& a) {
  const auto may_be = [](unsigned char byte) { return byte >= 0x80 || is_of_kind(byte); };
  return std::ranges::all_of(whole(a), may_be) && !ascii(a).empty();
}

template <int (*is_of_case)(int), int (*is_of_other)(int)>
Value is_in_case(Arguments& a) {
  return std::ranges::any_of(ascii(a), is_of_case) && std::ranges::none_of(ascii(a), is_of_other);
}

Value is_identifier(Arguments& a) {
  const Text text = ascii(a);
  return !text.empty() && !is_digit(text[0]) && std::ranges::all_of(text, is_name_letter);
}

// With the filling on these sides.
std::string padded(Interpreter& python, Text text, int64_t width, Text fill, Side sides) {
  if (count_letters(fill) != 1) raise("TypeError", "the filling must be one letter");
  const int64_t room =
      std::max<int64_t>(0, std::max<int64_t>(width, 0) - static_cast<int64_t>(count_letters(text)));
  python.spend(room / 4);
  int64_t before = sides == Left ? room : 0;
  if (sides == Both) before = room / 2 + (room & width & 1);
  std::string out;
  for (int64_t i = 0; i <= room; ++i) out += i == before ? text : fill;
  return out;
}

template <Side sides>
Value pad(Arguments& a) {
  const int64_t width = a.required("width").to_int();
  return padded(a.python, whole(a), width, a.get("fillchar", " ").to_text(), sides);
}

Value fill_with_zeros(Arguments& a) {
  const Text text = whole(a);
  const int sign = text.starts_with('-') || text.starts_with('+') ? 1 : 0;
  const int64_t width = std::max<int64_t>(a.required("width").to_int(), 0);
  return cat(text.substr(0, sign), padded(a.python, text.substr(sign), width - sign, "0", Left));
}

constexpr Member of_str[] = {
    {"__new__",
     [](Arguments& a) -> Value { return text_of(a.python, a.given("object").value_or("")); }},
    {"format", [](Arguments& a) -> Value { return format_by_braces(a.self().to_text(), a); }},
    {"join", join_items},
    {"replace", replace},
    {"strip", strip<Both>},
    {"lstrip", strip<Left>},
    {"rstrip", strip<Right>},
    {"split", [](Arguments& a) { return split(a, Left); }},
    {"rsplit", [](Arguments& a) { return split(a, Right); }},
    {"splitlines", split_lines},
    {"partition", [](Arguments& a) { return partition(a, Left); }},
    {"rpartition", [](Arguments& a) { return partition(a, Right); }},
    {"find", [](Arguments& a) -> Value { return find(a, Left); }},
    {"rfind", [](Arguments& a) -> Value { return find(a, Right); }},
    {"index", [](Arguments& a) { return index(a, Left); }},
    {"rindex", [](Arguments& a) { return index(a, Right); }},
    {"count", count},
    {"startswith", [](Arguments& a) { return has_any_affix(a, Left); }},
    {"endswith", [](Arguments& a) { return has_any_affix(a, Right); }},
    {"removeprefix", [](Arguments& a) { return without_affix(a, Left); }},
    {"removesuffix", [](Arguments& a) { return without_affix(a, Right); }},
    {"upper", [](Arguments& a) { return in_case(a, [](char) { return true; }); }},
    {"lower", [](Arguments& a) { return in_case(a, [](char) { return false; }); }},
    {"capitalize",
     [](Arguments& a) { return in_case(a, [](char before) { return before == 0; }); }},
    {"title",
     [](Arguments& a) { return in_case(a, [](char before) { return !isalpha(before); }); }},
    {"isdigit", is_all<isdigit>},
    {"isdecimal", is_all<isdigit>},
    {"isnumeric", is_all<isdigit>},
    {"isalpha", is_all<isalpha>},
    {"isalnum", is_all<isalnum>},
    {"isspace",
     [](Arguments& a) -> Value {
       return !whole(a).empty() && without_outer_spaces(whole(a)).empty();
     }},
    {"isupper", is_in_case<isupper, islower>},
    {"islower", is_in_case<islower, isupper>},
    {"isidentifier", is_identifier},
    {"ljust", pad<Right>},
    {"rjust", pad<Left>},
    {"center", pad<Both>},
    {"zfill", fill_with_zeros},
};

constexpr Member missing[] = {
    {"encode", not_supported},      {"casefold", not_supported},   {"swapcase", not_supported},
    {"expandtabs", not_supported},  {"format_map", not_supported}, {"isascii", not_supported},
    {"isprintable", not_supported}, {"istitle", not_supported},    {"translate", not_supported},
    {"maketrans", not_supported},
};

constexpr Member functions[] = {
    {"chr", [](Arguments& a) -> Value { return letter_of(a.required("i").to_int()); }},
    {"ord",
     [](Arguments& a) -> Value {
       const Text text = a.required("c").to_text();
       if (text.empty() || first_letter(text) != text) raise("TypeError", "ord takes one letter");
       return code_point_of(text);
     }},
};

constexpr Namespace namespaces[] = {type("str", of_str), type("str", missing),
                                    module("builtins", functions)};

}  // namespace

Namespaces string_namespaces() { return namespaces; }

}  // namespace relax::python
