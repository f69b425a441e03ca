#include "core/driver/views/words.h"

#include <algorithm>

namespace relax {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool is_in_name(char letter) {
  const auto code = static_cast<unsigned char>(letter);
  return ((code | 0x20) >= 'a' && (code | 0x20) <= 'z') || is_digit(letter) || letter == '_' ||
         letter == '.' || code >= 0x80;
}

}  // namespace

std::optional<Word> Words::next() {
  while (peek() == ' ' || peek() == '\t' || peek() == '\r') ++at_;
  if (at_ >= text_.size()) return std::nullopt;
  const size_t begin = at_;
  const int outer = depth_;
  const Word::Kind kind = scan();
  return Word{kind, std::min(outer, depth_), {text_.data() + begin, at_ - begin}};
}

Word::Kind Words::scan() {
  const char first = text_[at_];
  if (is_in_name(first) || (is_relay_ && (first == '%' || first == '@'))) {
    do {
      ++at_;
    } while (is_in_name(peek()));
    return is_digit(first) ? Word::Kind::Literal : Word::Kind::Name;
  }
  if (first == '"' || first == '\'') {
    skip_string();
    return Word::Kind::Literal;
  }
  if (is_relay_ ? first == '/' && (peek(1) == '*' || peek(1) == '/') : first == '#') {
    const bool is_bracketed = is_relay_ && peek(1) == '*';
    skip_to(is_bracketed ? "*/" : "\n", is_bracketed);
    return Word::Kind::Comment;
  }
  ++at_;
  switch (first) {
    case '\n': return Word::Kind::LineEnd;
    case '(':
    case '[':
    case '{': ++depth_; break;
    case ')':
    case ']':
    case '}': depth_ = std::max(0, depth_ - 1); break;
    case '-': at_ += peek() == '>' ? 1 : 0; break;
    case '=':
    case '!':
    case '<':
    case '>': at_ += peek() == '=' ? 1 : 0; break;
    default: break;
  }
  return Word::Kind::Symbol;
}

void Words::skip_string() {
  const char quote = text_[at_];
  const bool is_long = peek(1) == quote && peek(2) == quote;
  at_ += is_long ? 3 : 1;
  while (at_ < text_.size() && (is_long || peek() != '\n')) {
    if (peek() == quote && (!is_long || (peek(1) == quote && peek(2) == quote))) {
      at_ += is_long ? 3 : 1;
      return;
    }
    at_ = std::min(text_.size(), at_ + (peek() == '\\' ? 2 : 1));
  }
}

void Words::skip_to(std::string_view end, bool takes_it) {
  const size_t found = text_.find(end, at_ + 1);
  at_ = found == std::string_view::npos ? text_.size() : found + (takes_it ? end.size() : 0);
}

}  // namespace relax
