// The coarse shape of any Python script. Unlike the parser, this refuses nothing, so code that is
// none of our business can be stepped over.
#pragma once

#include <string_view>
#include <vector>

#include "core/support/function_ref.h"

namespace relax::script {

struct Span {
  size_t begin;
  size_t end;

  std::string_view in(std::string_view text) const { return text.substr(begin, end - begin); }
  friend bool operator==(const Span&, const Span&) = default;
};

// A statement, with its decorators and its body.
struct Chunk {
  size_t line;     // Where its first line starts, indentation included.
  size_t begin;    // Its first decorator, or its first word.
  size_t heading;  // Its first word after any decorators.
  size_t body;     // The end of the line that `heading` is on.
  size_t end;
};

// The statements between two offsets that are not indented under another.
std::vector<Chunk> outline(std::string_view text, size_t begin, size_t end);

// The end of the string or comment that starts at `at`; `at` itself where none does.
size_t skip_literal(std::string_view text, size_t at);

// Each dotted name outside strings and comments, whole, as a view of `text`.
void for_each_dotted_name(std::string_view text, FunctionRef<void(std::string_view)> visit);

inline bool has(std::string_view text, std::string_view piece) {
  return text.find(piece) != std::string_view::npos;
}

inline std::string_view first_part(std::string_view path) { return path.substr(0, path.find('.')); }
inline std::string_view last_part(std::string_view path) {
  return path.substr(path.rfind('.') + 1);
}

// Past the line end that follows `at`.
size_t next_line(std::string_view text, size_t at);

}  // namespace relax::script
