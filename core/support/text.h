#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>

#include "core/support/list.h"

namespace relax {

// A string in the arena, so that nodes can hold it.
class Name : public std::string_view {
 public:
  Name() = default;
  Name(std::string_view text)
      : std::string_view(List<char>(text.data(), text.size()).begin(), text.size()) {}
  Name(const char* text) : Name(std::string_view(text)) {}
  Name(const std::string& text) : Name(std::string_view(text)) {}
};

void append(std::string& out, std::string_view text);
void append(std::string& out, const std::string& text);
void append(std::string& out, const char* text);
inline void append(std::string& out, char letter) { out += letter; }
void append_integer(std::string& out, int64_t number);
void append_integer(std::string& out, uint64_t number);
template <std::integral Integer>
void append(std::string& out, Integer number) {
  append_integer(out, std::conditional_t<std::is_signed_v<Integer>, int64_t, uint64_t>{number});
}

// Concatenates strings, integers and whatever else has an `append`: dtypes, sizes, struct info.
template <typename... Parts>
std::string cat(const Parts&... parts) {
  std::string out;
  (append(out, parts), ...);
  return out;
}

template <typename Range>
std::string join(const Range& items, std::string_view separator = ", ") {
  std::string out;
  std::string_view before;
  for (const auto& item : items) {
    out += before;
    append(out, item);
    before = separator;
  }
  return out;
}

// "1 argument", "2 arguments".
std::string counted(size_t count, std::string_view noun);

// As a Python string literal.
std::string string_literal(std::string_view text);

// As TVMScript spells a float: `2.0`, `0.10000000000000001`, `"inf"`.
std::string float_literal(double value);

// "; did you mean X?" for the candidate that `word` is probably a slip for, else nothing.
std::string did_you_mean(std::string_view word, const std::vector<std::string_view>& candidates);

}  // namespace relax
