#include "core/script/pasted/outline.h"

#include <algorithm>
#include <cstdint>

#include "core/python/letters.h"

namespace relax::script {
namespace {

using python::is_line_end;
using python::is_name_letter;
using python::tab_width;

size_t end_of_line(std::string_view text, size_t at) {
  while (at < text.size() && !is_line_end(text[at])) ++at;
  return at;
}

// Moves `at` past a line's indentation, and gives its width.
size_t skip_indentation(std::string_view text, size_t& at) {
  size_t width = 0;
  for (; at < text.size() && (text[at] == ' ' || text[at] == '\t'); ++at)
    width += text[at] == '\t' ? tab_width - width % tab_width : 1;
  return width;
}

// No bracket is open at a decorator, whatever the prose before it left unclosed.
bool starts_definition(std::string_view text, size_t line) {
  skip_indentation(text, line);
  const std::string_view rest = text.substr(line);
  return rest.starts_with("@I.") || rest.starts_with("@R.") || rest.starts_with("@T.");
}

// Prose has no body, so a module that is indented below a sentence stands by itself.
bool takes_body(std::string_view statement) {
  return std::ranges::any_of(
      std::initializer_list<std::string_view>{"@", "class ", "def ", "async ", "if ", "elif ",
                                              "else:", "for ", "while ", "with ",
                                              "try:", "except:", "except ", "finally:", "File \""},
      [&](std::string_view word) { return statement.starts_with(word); });
}

// The first line end outside brackets and strings.
size_t end_of_statement(std::string_view text, size_t at) {
  for (int depth = 0; at < text.size();) {
    // Most of a text is small letters, which a loop of their own passes sooner.
    while (at + 1 < text.size() && text[at] >= 'a' && text[at] <= 'z') ++at;
    switch (text[at]) {
      case '(':
      case '[':
      case '{': ++depth; break;
      case ')':
      case ']':
      case '}': --depth; break;
      case '"':
      case '\'':
      case '#': at = skip_literal(text, at) - 1; break;
      case '\\':
        if (at + 1 < text.size() && is_line_end(text[at + 1])) at = next_line(text, at) - 1;
        break;
      case '\n':
      case '\r':
        if (depth <= 0 || starts_definition(text, at + 1)) return at;
        break;
      default: break;
    }
    ++at;
  }
  return at;
}

}  // namespace

size_t next_line(std::string_view text, size_t at) {
  at = end_of_line(text, at);
  return std::min(text.size(), at + (text.substr(at, 2) == "\r\n" ? 2 : 1));
}

size_t skip_literal(std::string_view text, size_t at) {
  const char quote = text[at];
  if (quote == '#') return end_of_line(text, at);
  if (!python::is_quote(quote)) return at;
  const bool is_long = at + 2 < text.size() && text[at + 1] == quote && text[at + 2] == quote;
  const std::string_view closer = text.substr(at, is_long ? 3 : 1);
  for (at += closer.size(); at < text.size(); ++at) {
    if (text[at] == quote && text.substr(at).starts_with(closer)) return at + closer.size();
    if (!is_long && is_line_end(text[at])) return at;
    if (text[at] == '\\') ++at;
  }
  return text.size();
}

std::vector<Chunk> outline(std::string_view text, size_t begin, size_t end) {
  text = text.substr(0, end);
  std::vector<Chunk> chunks;
  size_t open_width = 0;
  bool is_open = false;
  for (size_t line = begin, at = begin; line < end; line = at = next_line(text, at)) {
    const size_t width = skip_indentation(text, at);
    if (at == end || is_line_end(text[at]) || text[at] == '#') continue;
    const size_t first = at;
    at = end_of_statement(text, at);
    if (!chunks.empty() && text[chunks.back().heading] == '@') {
      chunks.back().heading = first;
      chunks.back().body = at;
      open_width = width;
    } else if (!is_open || width <= open_width) {
      chunks.push_back({line, first, first, at, at});
      open_width = width;
      is_open = takes_body(text.substr(first));
    }
    chunks.back().end = at;
  }
  return chunks;
}

void for_each_dotted_name(std::string_view text, FunctionRef<void(std::string_view)> visit) {
  for (size_t at = 0; at < text.size();) {
    const size_t begin = at;
    while (at < text.size() && (is_name_letter(text[at]) || text[at] == '.')) ++at;
    if (at == begin) {
      at = std::max(at + 1, skip_literal(text, at));
    } else if (text[begin] != '.') {
      visit(text.substr(begin, at - begin));
    }
  }
}

}  // namespace relax::script
