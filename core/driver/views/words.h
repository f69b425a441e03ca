// The words of TVMScript or Relay. Unlike the readers' lexers it takes any text, since what is shown
// may be half written, or a dump that we cannot read.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace relax {

struct Word {
  // A Name has its dots, and Relay's `%` or `@`. A Symbol is one letter, or `->` or `==`.
  enum class Kind : uint8_t { Name, Literal, Symbol, Comment, LineEnd };

  Kind kind;
  int depth;  // The brackets around it. A bracket is outside itself.
  std::string_view text;

  bool is(char symbol) const { return text.size() == 1 && text[0] == symbol; }
};

class Words {
 public:
  explicit Words(std::string_view text, bool is_relay = false) : text_(text), is_relay_(is_relay) {}

  std::optional<Word> next();

 private:
  char peek(size_t ahead = 0) const {
    return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0';
  }
  Word::Kind scan();
  void skip_string();
  void skip_to(std::string_view end, bool takes_it);

  std::string_view text_;
  bool is_relay_;
  size_t at_ = 0;
  int depth_ = 0;
};

}  // namespace relax
