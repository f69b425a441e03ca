#include "core/relay/read/scanner.h"

#include <charconv>
#include <cstdlib>

#include "core/ir/numbers.h"
#include "core/support/limits.h"
#include "core/support/utf8.h"

namespace relax::relay {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool is_word_letter(char letter) {
  return is_digit(letter) || letter == '_' || (letter >= 'a' && letter <= 'z') ||
         (letter >= 'A' && letter <= 'Z');
}

char at(std::string_view text, size_t index) { return index < text.size() ? text[index] : '\0'; }

size_t end_of_digits(std::string_view text, size_t index) {
  while (is_digit(at(text, index))) ++index;
  return index;
}

// The length of an `inf` or a `nan` with a float's suffix at the start of `text`, or 0.
size_t length_of_special(std::string_view text) {
  if (!text.starts_with("inff") && !text.starts_with("nanf")) return 0;
  return is_word_letter(at(text, end_of_digits(text, 4))) ? 0 : 3;
}

}  // namespace

Scanner::Scanner(std::string_view text, size_t start) : text_(text), position_(start) {
  advance(rest().starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

SourceRange Scanner::since(size_t start) const {
  return {static_cast<uint32_t>(start), static_cast<uint32_t>(std::max(start, last_end_))};
}

std::string_view Scanner::text_since(size_t start) const {
  return text_.substr(start, last_end_ - start);
}

void Scanner::advance(size_t count) {
  last_end_ = position_ += count;
  type_comment_ = 0;
  while (!at_end()) {
    const char letter = text_[position_];
    if (letter == ' ' || letter == '\n' || letter == '\t' || letter == '\r') {
      ++position_;
    } else if (letter == '/' && at(text_, position_ + 1) == '/') {
      position_ = std::min(text_.find('\n', position_), text_.size());
    } else if (letter == '/' && at(text_, position_ + 1) == '*') {
      skip_comment();
    } else {
      break;
    }
  }
}

void Scanner::skip_comment() {
  const auto start = static_cast<uint32_t>(position_);
  if (type_comment_ == 0 && rest().starts_with("/* ty=")) type_comment_ = position_ + 6;
  size_t open = 0;
  do {
    if (at_end()) fail_at(SourceRange{start, start + 2}, "this comment is never closed");
    const char first = text_[position_++];
    const char second = at(text_, position_);
    if ((first == '/' && second == '*') || (first == '*' && second == '/')) {
      open = first == '/' ? open + 1 : open - 1;
      ++position_;
    }
  } while (open > 0);
}

bool Scanner::sees(std::string_view token) const {
  return at(text_, position_) == token[0] && rest().starts_with(token) &&
         (!is_word_letter(token.back()) || next_word() == token);
}

bool Scanner::accept(std::string_view token) {
  if (!sees(token)) return false;
  advance(token.size());
  return true;
}

void Scanner::expect(std::string_view token) {
  if (!accept(token)) fail_expecting(cat("`", token, "`"));
}

void Scanner::fail_expecting(std::string_view what) const {
  size_t length = std::max<size_t>(next_word().size(), at_end() ? 0 : 1);
  if (sees("%") || sees("@")) length += next_name().size();
  while (is_continuation_byte(at(text_, position_ + length))) ++length;
  const SourceRange range{static_cast<uint32_t>(position_),
                          static_cast<uint32_t>(position_ + length)};
  fail_at(range, "expected ", what, ", but found ",
          at_end() ? "the end of the text" : cat("`", rest().substr(0, length), "`"));
}

void Scanner::list_until(std::string_view closer, FunctionRef<void()> item) {
  while (!accept(closer)) {
    item();
    if (!accept(",") && !sees(closer)) fail_expecting(cat("`,` or `", closer, "`"));
  }
}

std::string_view Scanner::next_word() const {
  size_t end = position_;
  while (is_word_letter(at(text_, end)) ||
         (end > position_ && at(text_, end) == '.' && is_word_letter(at(text_, end + 1))))
    ++end;
  return text_.substr(position_, end - position_);
}

std::string_view Scanner::word(std::string_view what) {
  const std::string_view found = next_word();
  if (found.empty() || is_digit(found[0])) fail_expecting(what);
  advance(found.size());
  return found;
}

// Importers keep a model's own names: `%onnx::Conv_497`, `%features.0.weight`, `%input:0`.
std::string_view Scanner::next_name() const {
  const size_t start = position_ + 1;
  size_t end = end_of_digits(text_, start);
  if (end > start && !is_word_letter(at(text_, end))) return text_.substr(start, end - start);
  for (;; ++end) {
    const char letter = at(text_, end);
    const char next = at(text_, end + 1);
    const bool goes_on = is_word_letter(letter) || (letter == ':' && is_digit(next)) ||
                         ((letter == '.' || letter == '/') && is_word_letter(next));
    if (letter == ':' && next == ':') {
      ++end;
    } else if (!goes_on) {
      return text_.substr(start, end - start);
    }
  }
}

std::string_view Scanner::string() {
  if (!sees("\"")) fail_expecting("a string");
  const std::string_view text = rest();
  size_t end = 1;
  for (; at(text, end) != '"'; end += text[end] == '\\' ? 2 : 1) {
    if (end >= text.size() || text[end] == '\n')
      fail_at(since(position_), "this string is never closed");
  }
  advance(end + 1);
  return text.substr(1, end - 1);
}

bool Scanner::sees_number() const {
  const std::string_view text = rest().substr(sees("-") ? 1 : 0);
  return is_digit(at(text, 0)) || length_of_special(text) > 0;
}

Number Scanner::number() {
  if (!sees_number()) fail_expecting("a number");
  const size_t start = position_;
  const std::string_view text = rest();
  const size_t sign = sees("-") ? 1 : 0;
  const size_t whole = end_of_digits(text, sign);
  size_t end = whole + length_of_special(text.substr(sign));
  if (at(text, end) == '.') end = end_of_digits(text, end + 1);
  if (at(text, end) == 'e' || at(text, end) == 'E')
    end = end_of_digits(text, end + (at(text, end + 1) == '-' || at(text, end + 1) == '+' ? 2 : 1));
  size_t length = end;
  while (is_word_letter(at(text, length))) ++length;
  const std::string_view suffix = text.substr(end, length - end);
  advance(length);

  Number number{.real = std::strtod(std::string(text.substr(0, end)).c_str(), nullptr)};
  if (suffix == "f" || suffix == "f16" || suffix == "f32" || suffix == "f64" ||
      (suffix.empty() && end > whole)) {
    number.dtype =
        suffix.size() > 1 ? *DType::parse(cat("float", suffix.substr(1))) : dtypes::float32;
    return number;
  }
  if (end > whole || (!suffix.empty() && suffix != "i16" && suffix != "i32" && suffix != "i64")) {
    fail_at(since(start), text_since(start), " is not a number of Relay's, whose suffixes are ",
            "i16, i32, i64, f, f16, f32 and f64");
  }
  const std::string_view digits = text.substr(0, end);
  const bool fits =
      std::from_chars(digits.data(), digits.data() + digits.size(), number.integer).ec ==
      std::errc();
  if (suffix.empty()) {
    const bool is_small = wrap_to(dtypes::int32, number.integer) == number.integer;
    number.dtype = is_small ? dtypes::int32 : dtypes::int64;
  } else {
    number.dtype = *DType::parse(cat("int", suffix.substr(1)));
  }
  if (!fits || wrap_to(number.dtype, number.integer) != number.integer)
    fail_at(since(start), text_since(start), " does not fit in ",
            fits ? number.dtype : dtypes::int64);
  return number;
}

int64_t Scanner::index() {
  const std::string_view digits = rest().substr(0, end_of_digits(rest(), 0));
  int32_t value = 0;
  if (std::from_chars(digits.data(), digits.data() + digits.size(), value).ec != std::errc())
    fail_expecting("an index");
  advance(digits.size());
  return value;
}

std::optional<Scanner> Scanner::type_comment() const {
  if (type_comment_ == 0) return std::nullopt;
  return Scanner(text_.substr(0, text_.find("*/", type_comment_)), type_comment_);
}

Scanner::Nested::Nested(Scanner& scanner) : scanner_(scanner) {
  if (scanner.depth_ == limits::nesting) {
    fail_at(scanner.since(scanner.position_), "the text is nested past the limit of ",
            limits::nesting);
  }
  ++scanner.depth_;
}

}  // namespace relax::relay
