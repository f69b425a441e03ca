#pragma once

#include <memory>

#include "core/python/ast.h"
#include "core/python/lexer.h"
#include "core/support/scoped_map.h"

namespace relax::python {

// A keyword that starts no expression.
bool is_reserved(std::string_view word);

// The token stream, and Python's grammar of expressions over it.
class ExpressionParser {
 public:
  ExpressionParser(std::string_view text, const Placing& placing, size_t begin, unsigned depth = 0)
      : lexer_(text, placing, begin), token_(lexer_.next()), depth_(depth) {}

  // One expression, or several with commas as a tuple.
  const Node* expressions();
  const Node* expression();
  void expect(Token::Kind kind, std::string_view wanted);

 protected:
  // The targets of a `for` or an `as`, which stop before `in`.
  const Node* targets();

  // In pattern_parser.cpp. The pattern of a `case`, as a condition on `subject` that binds its names.
  const Node* case_pattern(const Node* subject);

  // What stands between the `:` and the `=` of an assignment.
  const Node* annotation();
  // Up to and including `closer`. Only those of a `def`, which ")" closes, have annotations.
  List<Parameter> parameters(std::string_view closer);
  // Up to and including the ")".
  Nodes arguments();
  const Node* node(Node::Kind kind, SourceRange start, std::string_view text, Nodes children) const;

  const Token& token() const { return token_; }
  Token advance();
  bool at(std::string_view text) const {
    // Most tokens are told apart by their first letter, with no call of memcmp.
    return token_.text.size() == text.size() && token_.text[0] == text[0] &&
           (text.size() == 1 || token_.text == text);
  }
  bool accept(std::string_view text) {
    if (!at(text)) return false;
    advance();
    return true;
  }
  void expect(std::string_view text);
  std::string_view name();
  [[noreturn]] void fail_expecting(std::string_view wanted) const;
  SourceRange since(SourceRange start) const { return {start.begin, last_end_, start.source}; }
  [[nodiscard]] ScopedValue<unsigned> nest();

  // From the start of `first`, a token's text, to the end of the latest token.
  std::string_view text_since(std::string_view first) const {
    return {std::to_address(first.begin()), last_text_end_};
  }
  // What follows the current token, to the end of its line.
  std::string_view rest_of_line() const;

  std::string_view private_to_;  // The class that is open, if any.

 private:
  friend class PatternParser;

  std::string_view mangled(std::string_view word) const;
  const Node* comma_separated(const Node* (ExpressionParser::*item)());
  bool at_expression() const;
  const Node* target();
  const Node* comprehension(const Node* item);
  const Node* lambda();
  const Node* binary(int least_precedence);
  const Node* unary();
  const Node* postfix();
  const Node* argument();
  const Node* index();
  const Node* atom();
  const Node* braces();
  std::string_view binary_operator();

  // In string_parser.cpp.
  const Node* strings();
  void add_formatted(const StringBody& body, std::string_view text,
                     std::vector<const Node*>& parts);
  const Node* field(const StringBody& body, std::string_view& rest,
                    std::vector<const Node*>& parts);

  // Adds to `open_items_` up to and including `closer`. True if there was a comma.
  bool items_until(std::string_view closer, const Node* (ExpressionParser::*item)());
  Nodes take_items(size_t first);

  Lexer lexer_;
  Token token_;
  std::vector<const Node*> open_items_;                 // Of all the brackets that are open.
  HashMap<std::string_view, const Node*> annotations_;  // By their text.
  uint32_t last_end_ = 0;
  const char* last_text_end_ = nullptr;
  unsigned depth_;
};

}  // namespace relax::python
