// The classes of characters in Python's syntax.
#pragma once

#include <cstddef>

namespace relax::python {

inline constexpr size_t tab_width = 8;

inline bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
inline bool is_line_end(char letter) { return letter == '\n' || letter == '\r'; }
inline bool is_quote(char letter) { return letter == '"' || letter == '\''; }
inline bool is_name_letter(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || letter == '_' ||
         is_digit(letter);
}

}  // namespace relax::python
