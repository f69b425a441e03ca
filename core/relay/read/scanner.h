// Relay text, a word or a symbol at a time. There is no list of tokens, because where a name ends
// depends on what is in scope: `%t.0` may be a field of `%t`, or a variable from an ONNX model.
#pragma once

#include <optional>

#include "core/ir/dtype.h"
#include "core/support/diagnostic.h"
#include "core/support/function_ref.h"

namespace relax::relay {

struct Number {
  DType dtype;
  int64_t integer = 0;
  double real = 0;
};

// Always stands at the start of something, past any spaces and comments.
class Scanner {
 public:
  explicit Scanner(std::string_view text, size_t start = 0);

  size_t position() const { return position_; }
  std::string_view rest() const { return text_.substr(position_); }
  bool at_end() const { return position_ == text_.size(); }
  // From `start` to the end of what was last taken.
  SourceRange since(size_t start) const;
  std::string_view text_since(size_t start) const;
  void advance(size_t count);

  // A symbol, or a whole word.
  bool sees(std::string_view token) const;
  bool accept(std::string_view token);
  void expect(std::string_view token);
  [[noreturn]] void fail_expecting(std::string_view what) const;

  // Calls `item` for each entry of a list with commas, up to and past `closer`.
  void list_until(std::string_view closer, FunctionRef<void()> item);

  // Dots included, as in `nn.conv2d`. Empty where there is none.
  std::string_view next_word() const;
  std::string_view word(std::string_view what);
  // The longest that the name after the `%` or `@` here could be.
  std::string_view next_name() const;
  // Without its quotes, and with its escapes as they stand.
  std::string_view string();
  bool sees_number() const;
  Number number();
  // Digits alone, as in `%t.0.1`.
  int64_t index();

  // Stands at the type in a `/* ty=... */` that follows what was last taken.
  std::optional<Scanner> type_comment() const;

  // Counts one level of nesting while it lives.
  class Nested {
   public:
    explicit Nested(Scanner& scanner);
    ~Nested() { --scanner_.depth_; }
    Nested(const Nested&) = delete;
    Nested& operator=(const Nested&) = delete;

   private:
    Scanner& scanner_;
  };

 private:
  void skip_comment();

  std::string_view text_;
  size_t position_;
  size_t last_end_ = 0;
  size_t type_comment_ = 0;
  unsigned depth_ = 0;
};

}  // namespace relax::relay
