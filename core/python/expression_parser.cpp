#include "core/python/expression_parser.h"

#include <array>

#include "core/python/letters.h"
#include "core/support/limits.h"

namespace relax::python {
namespace {

using Kind = Node::Kind;

constexpr int not_precedence = 3;
constexpr int comparison_precedence = 4;

// Zero for what is not a binary operator.
int precedence_of(std::string_view symbol) {
  static constexpr std::array<std::pair<std::string_view, int>, 23> table{{
      {"or", 1}, {"and", 2}, {"<", 4},   {"<=", 4}, {">", 4},   {">=", 4}, {"==", 4}, {"!=", 4},
      {"in", 4}, {"is", 4},  {"not", 4}, {"|", 5},  {"^", 6},   {"&", 7},  {"<<", 8}, {">>", 8},
      {"+", 9},  {"-", 9},   {"*", 10},  {"/", 10}, {"//", 10}, {"%", 10}, {"@", 10},
  }};
  if (symbol.empty() || symbol.size() > 3) return 0;
  for (const auto& [text, precedence] : table) {
    if (text[0] == symbol[0] && text == symbol) return precedence;
  }
  return 0;
}

[[noreturn]] void fail_too_deep(SourceRange range) {
  fail_at(range, "this is nested deeper than the limit of ", limits::nesting, " levels");
}

}  // namespace

bool is_reserved(std::string_view word) {
  static constexpr std::array<std::string_view, 29> keywords{
      "await",    "finally", "nonlocal", "and",  "as",   "assert", "break", "class",
      "continue", "def",     "del",      "elif", "else", "except", "for",   "from",
      "global",   "if",      "import",   "in",   "is",   "or",     "pass",  "raise",
      "return",   "try",     "while",    "with", "yield"};
  if (word.size() < 2 || word.size() > 8 || word[0] < 'a') return false;
  return std::ranges::any_of(
      keywords, [&](std::string_view keyword) { return keyword[0] == word[0] && keyword == word; });
}

Token ExpressionParser::advance() {
  if (!token_.text.empty()) {
    last_end_ = token_.range.end;
    last_text_end_ = token_.text.data() + token_.text.size();
  }
  return std::exchange(token_, lexer_.next());
}

void ExpressionParser::expect(std::string_view text) {
  if (!accept(text)) fail_expecting(cat("'", text, "'"));
}

void ExpressionParser::expect(Token::Kind kind, std::string_view wanted) {
  if (token_.kind != kind) fail_expecting(wanted);
  advance();
}

std::string_view ExpressionParser::name() {
  if (token_.kind != Token::Kind::Name || is_reserved(token_.text)) fail_expecting("a name");
  return mangled(advance().text);
}

// In a class, `__x` stands for `_Class__x`.
std::string_view ExpressionParser::mangled(std::string_view word) const {
  if (private_to_.empty() || !word.starts_with("__") || word.ends_with("__")) return word;
  return Name(cat("_", private_to_, word));
}

void ExpressionParser::fail_expecting(std::string_view wanted) const {
  std::string found = cat("'", token_.text, "'");
  if (token_.kind == Token::Kind::String) found = "a string";
  if (token_.kind == Token::Kind::Newline) found = "the end of the line";
  if (token_.kind == Token::Kind::Indent) found = "a line that is indented further";
  if (token_.kind == Token::Kind::Dedent || token_.kind == Token::Kind::End)
    found = "the end of the block";
  fail_at(token_.range, "expected ", wanted, ", but found ", found);
}

std::string_view ExpressionParser::rest_of_line() const {
  const std::string_view rest =
      lexer_.text().substr(lexer_.offset_of(token_.text) + token_.text.size());
  return rest.substr(0, rest.find_first_of("\r\n"));
}

ScopedValue<unsigned> ExpressionParser::nest() {
  if (depth_ >= limits::nesting) fail_too_deep(token_.range);
  return {depth_, depth_ + 1};
}

const Node* ExpressionParser::node(Kind kind, SourceRange start, std::string_view text,
                                   Nodes children) const {
  uint16_t depth = 1;
  for (const Node* child : children) {
    if (child) depth = std::max<uint16_t>(depth, child->depth + 1);
  }
  if (depth > limits::nesting) fail_too_deep(since(start));
  return make(Node{kind, depth, since(start), text, children});
}

bool ExpressionParser::at_expression() const {
  if (token_.kind == Token::Kind::Name) return !is_reserved(token_.text);
  if (token_.kind != Token::Kind::Symbol) return !token_.text.empty();
  return at("(") || at("[") || at("{") || at("-") || at("+") || at("~") || at("*") || at("...");
}

const Node* ExpressionParser::comma_separated(const Node* (ExpressionParser::*item)()) {
  const SourceRange start = token_.range;
  const Node* first = (this->*item)();
  if (!at(",")) return first;
  std::vector items{first};
  const bool takes_slices = item == &ExpressionParser::index;
  while (accept(",") && (at_expression() || (takes_slices && at(":"))))
    items.push_back((this->*item)());
  return node(Kind::Tuple, start, {}, items);
}

const Node* ExpressionParser::expressions() {
  return comma_separated(&ExpressionParser::expression);
}

const Node* ExpressionParser::targets() { return comma_separated(&ExpressionParser::target); }

const Node* ExpressionParser::target() {
  const SourceRange start = token_.range;
  return accept("*") ? node(Kind::Starred, start, {}, {postfix()}) : postfix();
}

const Node* ExpressionParser::comprehension(const Node* item) {
  std::vector parts{item};
  while (accept("for")) {
    if (parts.size() > limits::nesting) fail_too_deep(token_.range);
    parts.push_back(targets());
    expect("in");
    parts.push_back(binary(1));
    const Node* condition = nullptr;
    while (accept("if")) {
      const Node* next = binary(1);
      condition = condition ? node(Kind::Binary, condition->range, "and", {condition, next}) : next;
    }
    parts.push_back(condition);
  }
  return node(Kind::Comprehension, item->range, {}, parts);
}

const Node* ExpressionParser::expression() {
  const auto nested = nest();
  const SourceRange start = token_.range;
  if (at("lambda")) return lambda();
  // Most arguments are one token, which no operator needs to be looked for around.
  const char after = lexer_.following();
  const bool is_atom = token_.kind == Token::Kind::Number || token_.kind == Token::Kind::String ||
                       (token_.kind == Token::Kind::Name && !at("not"));
  if (is_atom && (after == ',' || after == ')')) return atom();
  if (accept("*")) return node(Kind::Starred, start, {}, {expression()});
  const Node* value = binary(1);
  if (value->kind == Kind::Name && accept(":="))
    return node(Kind::Named, start, value->text, {expression()});
  if (!accept("if")) return value;
  const Node* condition = binary(1);
  expect("else");
  return node(Kind::Conditional, start, {}, {condition, value, expression()});
}

const Node* ExpressionParser::annotation() {
  constexpr size_t longest_repeat = 256;
  const SourceRange start = token_.range;
  const size_t offset = lexer_.offset_of(token_.text);
  std::string_view text = lexer_.text().substr(offset, longest_repeat);
  const size_t bracket = text.find(") = ");
  if (!text.starts_with("R.") || bracket == std::string_view::npos || lexer_.placing().moved)
    return expression();
  text = text.substr(0, bracket + 1);
  const uint32_t end = start.begin + static_cast<uint32_t>(text.size());
  if (const Node* first = value_or(annotations_, text)) {
    lexer_.skip_to(offset + text.size());
    advance();
    last_end_ = end;
    return make(Node{Kind::Call, first->depth, since(start), text, first->children});
  }
  const Node* parsed = expression();
  if (parsed->kind == Kind::Call && last_end_ == end) annotations_[text] = parsed;
  return parsed;
}

List<Parameter> ExpressionParser::parameters(std::string_view closer) {
  using enum Parameter::Form;
  std::vector<Parameter> all;
  Parameter::Form form = Plain;
  while (!accept(closer)) {
    Parameter parameter{.range = token_.range, .form = form};
    if (accept("**")) {
      parameter.form = Keywords;
    } else if (accept("*")) {
      parameter.form = Rest;
      form = KeywordOnly;
    }
    if (accept("/")) {
      for (Parameter& earlier : all) earlier.is_positional_only = true;
    } else if (parameter.form != Rest || !at(",")) {
      parameter.name = name();
      if (closer == ")" && accept(":")) parameter.annotation = expression();
      if (accept("=")) parameter.fallback = expression();
      parameter.range = since(parameter.range);
      all.push_back(parameter);
    }
    if (!at(closer) && !accept(",")) fail_expecting(cat("',' or '", closer, "'"));
  }
  return all;
}

const Node* ExpressionParser::lambda() {
  const Token first = advance();
  Statement def{.kind = Statement::Kind::Def, .name = "<lambda>", .parameters = parameters(":")};
  const Node* result = expression();
  def.range = since(first.range);
  def.text = text_since(first.text);
  def.body = {
      make(Statement{.kind = Statement::Kind::Return, .range = result->range, .value = result})};
  return make(LambdaNode{*node(Kind::Lambda, first.range, {}, {result}), make(def)});
}

std::string_view ExpressionParser::binary_operator() {
  const std::string_view symbol = advance().text;
  if (symbol == "is" && accept("not")) return "is not";
  if (symbol != "not") return symbol;
  expect("in");
  return "not in";
}

const Node* ExpressionParser::binary(int least_precedence) {
  const SourceRange start = token_.range;
  const Node* left = nullptr;
  if (least_precedence <= not_precedence && accept("not")) {
    const auto nested = nest();
    left = node(Kind::Unary, start, "not", {binary(not_precedence)});
  } else {
    left = unary();
  }
  if (at(",") || at(")")) return left;
  for (int precedence = 0; (precedence = precedence_of(token_.text)) >= least_precedence;) {
    const std::string_view symbol = binary_operator();
    left = node(Kind::Binary, start, symbol, {left, binary(precedence + 1)});
    if (precedence != comparison_precedence || precedence_of(token_.text) != precedence) continue;
    std::vector links{left};
    while (precedence_of(token_.text) == precedence) {
      const Node* shared = links.back()->child(1);
      const std::string_view next = binary_operator();
      links.push_back(node(Kind::Binary, shared->range, next, {shared, binary(precedence + 1)}));
    }
    left = node(Kind::Chain, start, {}, links);
  }
  return left;
}

const Node* ExpressionParser::unary() {
  const SourceRange start = token_.range;
  if (at("-") || at("+") || at("~")) {
    const auto nested = nest();
    const std::string_view symbol = advance().text;
    return node(Kind::Unary, start, symbol, {unary()});
  }
  const Node* base = postfix();
  if (!accept("**")) return base;
  const auto nested = nest();
  return node(Kind::Binary, start, "**", {base, unary()});
}

const Node* ExpressionParser::postfix() {
  const SourceRange start = token_.range;
  const Node* value = atom();
  while (true) {
    if (accept(".")) {
      value = node(Kind::Attribute, start, name(), {value});
    } else if (accept("(")) {
      const size_t first = open_items_.size();
      open_items_.push_back(value);
      items_until(")", &ExpressionParser::argument);
      value = node(Kind::Call, start, {}, take_items(first));
    } else if (accept("[")) {
      const Node* indices = comma_separated(&ExpressionParser::index);
      if (indices->kind == Kind::Starred)
        indices = node(Kind::Tuple, indices->range, {}, {indices});
      expect("]");
      value = node(Kind::Subscript, start, {}, {value, indices});
    } else {
      return value;
    }
  }
}

Nodes ExpressionParser::arguments() {
  const size_t first = open_items_.size();
  items_until(")", &ExpressionParser::argument);
  return take_items(first);
}

const Node* ExpressionParser::argument() {
  if (const SourceRange start = token_.range; accept("**"))
    return node(Kind::Keyword, start, {}, {expression()});
  const Node* value = expression();
  if (value->kind != Kind::Name || !accept("=")) return value;
  return node(Kind::Keyword, value->range, value->text, {expression()});
}

const Node* ExpressionParser::index() {
  const SourceRange start = token_.range;
  const auto part = [&] { return at_expression() ? expression() : nullptr; };
  const Node* first = at(":") ? nullptr : expression();
  if (!accept(":")) return first;
  const Node* stop = part();
  return node(Kind::Slice, start, {}, {first, stop, accept(":") ? part() : nullptr});
}

bool ExpressionParser::items_until(std::string_view closer,
                                   const Node* (ExpressionParser::*item)()) {
  const SourceRange opener{last_end_ - 1, last_end_, token_.range.source};
  bool has_comma = false;
  while (!accept(closer)) {
    const Node* value = (this->*item)();
    if (at("for")) {
      const Node* all = comprehension(value);
      value = closer == "]" ? node(Kind::Starred, all->range, {}, {all}) : all;
    }
    open_items_.push_back(value);
    if (at(closer)) continue;
    if (!at(",") &&
        std::any_of(last_text_end_, std::to_address(token_.text.begin()), is_line_end)) {
      fail_at(opener, "this bracket is not closed by the end of the line; add a '", closer,
              "', or a ',' to go on in the next line");
    }
    if (!accept(",")) fail_expecting(cat("',' or '", closer, "'"));
    has_comma = true;
  }
  return has_comma;
}

Nodes ExpressionParser::take_items(size_t first) {
  const Nodes items(open_items_.data() + first, open_items_.size() - first);
  open_items_.resize(first);
  return items;
}

const Node* ExpressionParser::atom() {
  const SourceRange start = token_.range;
  if (token_.kind == Token::Kind::String) return strings();
  if (token_.kind == Token::Kind::Number) return node(Kind::Number, start, advance().text, {});
  if ((token_.kind == Token::Kind::Name && !is_reserved(token_.text)) || at("...")) {
    return node(Kind::Name, start, mangled(advance().text), {});
  }
  if (at("{")) return braces();
  const size_t first = open_items_.size();
  if (accept("[")) {
    items_until("]", &ExpressionParser::expression);
    return node(Kind::List, start, {}, take_items(first));
  }
  if (at("yield") || at("await"))
    unsupported_at(start, "`", token_.text, "` inside an expression is not supported");
  if (!accept("(")) fail_expecting("a value");
  const bool has_comma = items_until(")", &ExpressionParser::expression);
  const Nodes items = take_items(first);
  return items.size() == 1 && !has_comma ? items[0] : node(Kind::Tuple, start, {}, items);
}

const Node* ExpressionParser::braces() {
  const SourceRange start = advance().range;
  std::vector<const Node*> parts;
  bool is_set = false;
  while (!accept("}")) {
    const Node* key = !is_set && accept("**") ? nullptr : expression();
    if (parts.empty()) is_set = key && !at(":");
    if (key && !is_set) expect(":");
    const Node* value = is_set ? key : expression();
    if (key && at("for")) {
      value = comprehension(is_set ? key : node(Kind::Tuple, key->range, {}, {key, value}));
      if (is_set) value = node(Kind::Starred, value->range, {}, {value});
      key = nullptr;
    }
    if (!is_set) parts.push_back(key);
    parts.push_back(value);
    if (!at("}") && !accept(",")) fail_expecting("',' or '}'");
  }
  return node(is_set ? Kind::Set : Kind::Dict, start, {}, parts);
}

const Node* parse_expression(std::string_view text, const Placing& placing, size_t begin) {
  ExpressionParser parser(text, placing, begin);
  const Node* value = parser.expressions();
  parser.expect(Token::Kind::Newline, "the end of the expression");
  return value;
}

}  // namespace relax::python
