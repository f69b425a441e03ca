#include "tests/fuzz/pieces.h"

#include <algorithm>
#include <cctype>

namespace relax::fuzz {
namespace {

constexpr size_t none = std::string_view::npos;

bool is_in_word(unsigned char letter) {
  return std::isalnum(letter) != 0 || letter == '_' || letter == '.' || letter == '%';
}

void find_tokens(std::string_view text, Pieces& pieces) {
  for (size_t at = 0, end = 0; at < text.size(); at = end) {
    end = at + 1;
    if (text[at] == '"') {
      const size_t closing = text.find_first_of("\"\n", end);
      if (closing == none || text[closing] != '"') continue;
      end = closing + 1;
      pieces.strings.push_back(text.substr(at, end - at));
    } else if (is_in_word(text[at])) {
      while (end < text.size() && is_in_word(text[end])) ++end;
      auto& words = text.substr(end).starts_with('(') ? pieces.callees : pieces.names;
      const bool is_number = text[at] >= '0' && text[at] <= '9';
      (is_number ? pieces.numbers : words).push_back(text.substr(at, end - at));
    }
  }
}

void find_items(std::string_view text, Pieces& pieces) {
  struct Level {
    size_t item;
    size_t value;
  };
  std::vector<Level> levels{{none, none}};
  for (size_t at = 0; at < text.size(); ++at) {
    const auto add = [&](std::vector<std::string_view>& list, size_t begin) {
      begin = text.find_first_not_of(" \n", begin);
      if (begin < at) list.push_back(text.substr(begin, at - begin));
    };
    const char letter = text[at];
    const bool is_inside = levels.size() > 1;
    const bool closes = letter == ')' || letter == ']' || letter == '}';
    if (letter == '(' || letter == '[' || letter == '{') {
      levels.push_back({at + 1, none});
    } else if (letter == '=') {
      levels.back().value = at + 1;
    } else if (is_inside ? closes || letter == ',' || letter == ';' : letter == '\n') {
      add(pieces.items, levels.back().item);
      add(pieces.values, levels.back().value);
      levels.back() = {is_inside ? at + 1 : none, none};
      if (closes) levels.pop_back();
    }
  }
}

void find_statements(std::string_view text, Pieces& pieces) {
  std::vector<size_t> open;
  for (size_t at = 0;; at = std::min(text.find('\n', at), text.size() - 1) + 1) {
    if (text.substr(at).starts_with('\n')) continue;
    const size_t indent = indent_of(text.substr(at));
    for (; !open.empty() && indent_of(text.substr(open.back())) >= indent; open.pop_back())
      pieces.statements.push_back(text.substr(open.back(), at - open.back()));
    if (at == text.size()) return;
    open.push_back(at);
  }
}

}  // namespace

Pieces::Pieces(std::string_view text) {
  find_tokens(text, *this);
  find_items(text, *this);
  find_statements(text, *this);
}

size_t indent_of(std::string_view line) {
  return std::min(line.find_first_not_of(' '), line.size());
}

}  // namespace relax::fuzz
