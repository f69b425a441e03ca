#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/python/ast.h"

namespace relax::python {

struct Token {
  enum class Kind : uint8_t { Name, Number, String, Symbol, Newline, Indent, Dedent, End };

  Kind kind = Kind::End;
  std::string_view text;  // As written; a string keeps its prefix and quotes.
  SourceRange range;
};

// Python's tokens, one at a time, with indentation as Indent and Dedent. Text that is indented as
// a whole reads as if it were not.
class Lexer {
 public:
  Lexer(std::string_view text, const Placing& placing, size_t begin);

  Token next();
  // The letter just after the latest token.
  char following() const { return peek(); }
  std::string_view text() const { return text_; }
  const Placing& placing() const { return placing_; }
  // Of a view into the text, such as a token's.
  size_t offset_of(std::string_view part) const { return part.data() - text_.data(); }
  SourceRange range_of(size_t begin, size_t end) const;
  // What is passed over must close its own brackets.
  void skip_to(size_t offset) { at_ = offset; }

 private:
  Token take(Token::Kind kind, size_t start);
  char peek(size_t ahead = 0) const {
    return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0';
  }
  void skip_blanks();
  bool start_line();
  Token scan_number();
  Token scan_string(size_t start);
  void close_bracket(char opener);
  Token scan_symbol();
  [[noreturn]] void fail_on_character() const;

  std::string_view text_;
  const Placing& placing_;
  size_t at_ = 0;
  std::vector<size_t> indents_;
  std::vector<size_t> open_brackets_;  // Their offsets.
  int pending_indents_ = 0;            // Negative for dedents.
  bool at_line_start_ = true;
  bool follows_first_decorator_ = false;
};

// A String token without its prefix and quotes.
struct StringBody {
  explicit StringBody(const Token& token);
  // The value of a part of `text`. Without escapes it is that part itself.
  std::string_view decode(std::string_view part) const;

  std::string_view text;
  SourceRange range;
  bool is_raw = false;
  bool is_bytes = false;
  bool is_formatted = false;
};

}  // namespace relax::python
