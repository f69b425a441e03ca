#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/support/diagnostic.h"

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
  // `place` is where `text` starts in its source.
  Lexer(std::string_view text, SourceRange place);

  Token next();
  // The letter just after the latest token.
  char following() const { return peek(); }
  // Up to `count` letters from this offset in the source.
  std::string_view text_at(uint32_t begin, size_t count) const {
    return text_.substr(begin - place_.begin, count);
  }
  // What is passed over must close its own brackets.
  void skip_to(uint32_t offset) { at_ = offset - place_.begin; }
  // Between two offsets in the source.
  bool has_line_end(uint32_t begin, uint32_t end) const {
    return text_.substr(begin - place_.begin, end - begin).find_first_of("\r\n") !=
           std::string_view::npos;
  }

 private:
  Token take(Token::Kind kind, size_t start);
  SourceRange range_of(size_t begin, size_t end) const;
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
  SourceRange place_;
  size_t at_ = 0;
  std::vector<size_t> indents_;
  std::vector<size_t> open_brackets_;  // Their offsets.
  int pending_indents_ = 0;            // Negative for dedents.
  bool at_line_start_ = true;
};

// The value of a String token.
std::string decode_string(const Token& token);

}  // namespace relax::python
