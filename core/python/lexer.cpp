#include "core/python/lexer.h"

#include <array>
#include <charconv>

#include "core/python/letters.h"
#include "core/support/utf8.h"

namespace relax::python {
namespace {

using Kind = Token::Kind;

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
constexpr std::string_view no_break_space = "\xC2\xA0";
constexpr std::string_view openers = "([{";
constexpr std::string_view closers = ")]}";

// Reads the escape that follows a backslash at the start of `rest`.
void decode_escape(std::string_view& rest, std::string& out, SourceRange range) {
  constexpr std::string_view letters = "\\'\"nrtabfv";
  constexpr std::string_view meanings = "\\'\"\n\r\t\a\b\f\v";
  if (rest[0] >= '0' && rest[0] <= '7') {
    const std::string_view octal = rest.substr(0, 3);
    uint32_t code = 0;
    const char* end = std::from_chars(octal.data(), octal.data() + octal.size(), code, 8).ptr;
    append_utf8(out, code);
    rest.remove_prefix(end - octal.data());
    return;
  }
  const char letter = rest[0];
  rest.remove_prefix(1);
  if (const size_t simple = letters.find(letter); simple != std::string_view::npos) {
    out += meanings[simple];
  } else if (const size_t form = std::string_view("xuU").find(letter);
             form != std::string_view::npos) {
    const size_t digits = size_t{2} << form;
    uint32_t code = 0;
    const std::string_view hex = rest.substr(0, digits);
    const char* end = hex.data() + hex.size();
    if (digits > rest.size() ||
        std::from_chars(hex.data(), hex.data() + hex.size(), code, 16).ptr != end ||
        code > 0x10ffff) {
      fail_at(range, "\\", letter, " in a string needs ", digits, " hexadecimal digits");
    }
    append_utf8(out, code);
    rest.remove_prefix(digits);
  } else if (letter == 'N' && rest.starts_with('{')) {
    unsupported_at(range, "a character's name in a string is not supported");
  } else if (!is_line_end(letter)) {
    out += cat('\\', letter);
  } else if (letter == '\r' && rest.starts_with('\n')) {
    rest.remove_prefix(1);
  }
}

}  // namespace

Lexer::Lexer(std::string_view text, const Placing& placing, size_t begin)
    : text_(text), placing_(placing), at_(begin) {
  if (begin == 0 && text_.starts_with(byte_order_mark)) at_ = byte_order_mark.size();
}

SourceRange Lexer::range_of(size_t begin, size_t end) const {
  if (placing_.moved) return placing_.moved(begin, end);
  const SourceRange start = placing_.start;
  return {start.begin + static_cast<uint32_t>(begin), start.begin + static_cast<uint32_t>(end),
          start.source};
}

Token Lexer::take(Kind kind, size_t start) {
  return {kind, text_.substr(start, at_ - start), range_of(start, at_)};
}

// Also skips a comment, and line ends that do not end the statement.
void Lexer::skip_blanks() {
  while (true) {
    const char letter = peek();
    if (letter == ' ' || letter == '\t' || letter == '\f' ||
        (is_line_end(letter) && !open_brackets_.empty())) {
      ++at_;
    } else if (letter == '#') {
      at_ = std::min(text_.find_first_of("\r\n", at_), text_.size());
    } else if (letter == '\\' && is_line_end(peek(1))) {
      at_ += peek(1) == '\r' && peek(2) == '\n' ? 3 : 2;
    } else if (letter == no_break_space[0] && peek(1) == no_break_space[1]) {
      at_ += no_break_space.size();
    } else {
      return;
    }
  }
}

// Moves to the next line that has code, and compares its indentation. False at the end.
bool Lexer::start_line() {
  size_t line = at_;
  for (skip_blanks(); is_line_end(peek()); skip_blanks()) line = ++at_;
  if (at_ == text_.size()) return false;
  size_t width = 0;
  for (const char letter : text_.substr(line, at_ - line)) {
    if (letter == '\t') width += tab_width - width % tab_width;
    if (letter == ' ' || letter == no_break_space[1]) ++width;
  }
  // A selection often starts at the `@`, and so leaves out its indentation alone.
  if (std::exchange(follows_first_decorator_, indents_.empty() && peek() == '@'))
    indents_[0] = std::max(indents_[0], width);
  if (indents_.empty() || width > indents_.back()) {
    pending_indents_ = indents_.empty() ? 0 : 1;
    indents_.push_back(width);
  }
  for (; indents_.size() > 1 && width < indents_.back(); indents_.pop_back()) --pending_indents_;
  if (width != indents_.back()) {
    fail_at(range_of(line, at_ + 1), "this line's indentation matches no line above it");
  }
  at_line_start_ = false;
  return true;
}

Token Lexer::next() {
  if (at_line_start_ && !start_line()) {
    if (indents_.size() <= 1) return take(Kind::End, at_);
    indents_.pop_back();
    return take(Kind::Dedent, at_);
  }
  if (pending_indents_ != 0) {
    const bool is_indent = pending_indents_ > 0;
    pending_indents_ += is_indent ? -1 : 1;
    return take(is_indent ? Kind::Indent : Kind::Dedent, at_);
  }
  skip_blanks();
  const size_t start = at_;
  if (at_ == text_.size() || is_line_end(peek())) {
    if (!open_brackets_.empty()) {
      const size_t open = open_brackets_.back();
      fail_at(range_of(open, open + 1), "this '", text_[open], "' is never closed");
    }
    at_line_start_ = true;
    return take(Kind::Newline, start);
  }
  if (is_digit(peek()) || (peek() == '.' && is_digit(peek(1)))) return scan_number();
  if (is_quote(peek())) return scan_string(start);
  if (!is_name_letter(peek())) return scan_symbol();
  at_ = std::find_if_not(text_.begin() + at_, text_.end(),
                         [](char letter) { return is_name_letter(letter); }) -
        text_.begin();
  const bool is_prefix =
      is_quote(peek()) && at_ <= start + 2 &&
      text_.substr(start, at_ - start).find_first_not_of("rRuUbBfF") == std::string_view::npos;
  return is_prefix ? scan_string(start) : take(Kind::Name, start);
}

Token Lexer::scan_number() {
  const size_t start = at_;
  const bool is_hex = peek(1) == 'x' || peek(1) == 'X';
  while (is_name_letter(peek()) || peek() == '.') {
    const bool is_exponent = !is_hex && (peek() == 'e' || peek() == 'E');
    at_ += is_exponent && (peek(1) == '+' || peek(1) == '-') ? 2 : 1;
  }
  return take(Kind::Number, start);
}

Token Lexer::scan_string(size_t start) {
  const size_t quotes = peek(1) == peek() && peek(2) == peek() ? 3 : 1;
  const std::string_view closer = text_.substr(at_, quotes);
  const SourceRange opener = range_of(start, at_ + quotes);
  for (at_ += quotes; peek() != closer[0] || text_.substr(at_, quotes) != closer; ++at_) {
    if (at_ >= text_.size() || (quotes == 1 && is_line_end(peek()))) {
      fail_at(opener, "this string is never closed");
    }
    if (peek() == '\\') at_ += peek(1) == '\r' && peek(2) == '\n' ? 2 : 1;
  }
  at_ += quotes;
  return take(Kind::String, start);
}

void Lexer::close_bracket(char opener) {
  if (open_brackets_.empty()) fail_at(range_of(at_, at_ + 1), "this '", peek(), "' closes nothing");
  if (const char open = text_[open_brackets_.back()]; open != opener) {
    fail_at(range_of(at_, at_ + 1), "expected '", closers[openers.find(open)], "' to close the '",
            open, "' before this '", peek(), "'");
  }
  open_brackets_.pop_back();
}

Token Lexer::scan_symbol() {
  static constexpr std::array<std::string_view, 23> longer{
      "...", "//=", "<<=", ">>=", "**=", "|=", "&=", "^=", "**", "//", "<<", ">>",
      "<=",  ">=",  "==",  "!=",  "->",  "+=", "-=", "*=", "/=", "%=", "@="};
  const size_t start = at_;
  const char letter = peek();
  switch (letter) {
    case ',': break;
    case ':': at_ += peek(1) == '=' && !open_brackets_.empty() ? 1 : 0; break;
    case '(':
    case '[':
    case '{': open_brackets_.push_back(at_); break;
    case ')': close_bracket('('); break;
    case ']': close_bracket('['); break;
    case '}': close_bracket('{'); break;
    default:
      if (letter != '.' && letter != '=' && !contains(std::string_view("+-*/%<>!;@&|^~"), letter))
        fail_on_character();
      if (is_name_letter(peek(1)) || is_quote(peek(1)) || peek(1) == ' ') break;
      for (const std::string_view symbol : longer) {
        if (symbol[0] != letter || !text_.substr(at_).starts_with(symbol)) continue;
        at_ += symbol.size() - 1;
        break;
      }
  }
  ++at_;
  return take(Kind::Symbol, start);
}

void Lexer::fail_on_character() const {
  size_t end = at_ + 1;
  while (end < text_.size() && is_continuation_byte(text_[end])) ++end;
  const std::string_view character = text_.substr(at_, end - at_);
  const SourceRange range = range_of(at_, end);
  if (character == "`") fail_at(range, "unexpected '`'; paste the code without its Markdown fence");
  if (character == "\x1b")
    fail_at(range, "the text has a terminal's colour codes; print the module with mod.script()");
  if (contains(std::array{"“", "”", "‘", "’"}, character))
    fail_at(range, "this is a curly quote; replace it with a straight one");
  const auto first = static_cast<unsigned char>(character[0]);
  if (first == 0 || first >= 0xfe) fail_at(range, "this is not UTF-8 text; save the file as UTF-8");
  if (first < ' ' || first >= 0x7f)
    fail_at(range, "unexpected character; outside strings and comments, only ASCII is read");
  fail_at(range, "unexpected '", character, "'");
}

StringBody::StringBody(const Token& token) : text(token.text), range(token.range) {
  for (; !is_quote(text[0]); text.remove_prefix(1)) {
    is_raw = is_raw || text[0] == 'r' || text[0] == 'R';
    is_bytes = is_bytes || text[0] == 'b' || text[0] == 'B';
    is_formatted = is_formatted || text[0] == 'f' || text[0] == 'F';
  }
  const size_t quotes = text.size() >= 6 && text[1] == text[0] && text[2] == text[0] ? 3 : 1;
  text = text.substr(quotes, text.size() - 2 * quotes);
}

std::string_view StringBody::decode(std::string_view part) const {
  size_t escape = part.find('\\');
  if (is_raw || escape == std::string_view::npos) return part;
  std::string out;
  for (; escape < part.size() - 1 && !part.empty(); escape = part.find('\\')) {
    out += part.substr(0, escape);
    part.remove_prefix(escape + 1);
    decode_escape(part, out, range);
  }
  return Name(out += part);
}

}  // namespace relax::python
