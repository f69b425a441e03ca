// Neighbouring string literals, and the fields of f-strings.

#include "core/python/expression_parser.h"
#include "core/python/letters.h"

namespace relax::python {
namespace {

using Kind = Node::Kind;

// The first of `stops` that no bracket or string holds, or else the size of `text`.
size_t find_outside(std::string_view text, std::string_view stops) {
  int depth = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (text.substr(at).starts_with("!=")) continue;
    if (depth == 0 && contains(stops, letter)) return at;
    if (is_quote(letter)) at = std::min(text.find(letter, at + 1), text.size());
    if (contains(std::string_view("([{"), letter)) ++depth;
    if (contains(std::string_view(")]}"), letter)) --depth;
  }
  return text.size();
}

// The "}" that closes a field's format, which may have fields of its own.
size_t end_of_format(std::string_view text) {
  int depth = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '{') ++depth;
    if (text[at] == '}' && depth-- == 0) return at;
  }
  return text.size();
}

}  // namespace

const Node* ExpressionParser::strings() {
  const SourceRange start = token_.range;
  std::vector<const Node*> parts;
  bool is_formatted = false;
  do {
    const StringBody body(advance());
    if (body.is_bytes) {
      while (token_.kind == Token::Kind::String) advance();
      return node(Kind::Call, start, {}, {node(Kind::Name, start, "bytes", {})});
    }
    is_formatted = is_formatted || body.is_formatted;
    if (body.is_formatted) {
      add_formatted(body, body.text, parts);
      continue;
    }
    const Node* plain = node(Kind::String, start, body.decode(body.text), {});
    if (parts.empty() && !is_formatted && token_.kind != Token::Kind::String) return plain;
    parts.push_back(plain);
  } while (token_.kind == Token::Kind::String);
  if (is_formatted) return node(Kind::Formatted, start, {}, parts);
  const auto texts = map_each(parts, [](const Node* part) { return part->text; });
  return node(Kind::String, start, Name(join(texts, "")), {});
}

void ExpressionParser::add_formatted(const StringBody& body, std::string_view text,
                                     std::vector<const Node*>& parts) {
  const auto nested = nest();
  while (!text.empty()) {
    const size_t brace = std::min(text.find_first_of("{}"), text.size());
    const bool is_doubled = brace + 1 < text.size() && text[brace + 1] == text[brace];
    const std::string_view plain = text.substr(0, brace + (is_doubled ? 1 : 0));
    if (!plain.empty()) parts.push_back(node(Kind::String, body.range, body.decode(plain), {}));
    text.remove_prefix(brace + (is_doubled ? 2 : 0));
    if (is_doubled || text.empty()) continue;
    if (text[0] == '}') fail_at(body.range, "a '}' in an f-string must be written '}}'");
    text.remove_prefix(1);
    const Node* value = field(body, text, parts);
    parts.push_back(value);
  }
}

// `rest` starts after the "{", and is left after the "}".
const Node* ExpressionParser::field(const StringBody& body, std::string_view& rest,
                                    std::vector<const Node*>& parts) {
  const std::string_view written = rest.substr(0, find_outside(rest, "!:}"));
  rest.remove_prefix(written.size());
  std::string_view code = written.substr(0, written.find_last_not_of(' ') + 1);
  const bool shows_itself = code.ends_with('=');
  if (shows_itself) {
    code.remove_suffix(1);
    parts.push_back(node(Kind::String, body.range, written, {}));
  }
  const size_t begin = lexer_.offset_of(code);
  ExpressionParser inner(lexer_.text().substr(0, begin + code.size()), lexer_.placing(), begin,
                         depth_);
  if (std::ranges::any_of(code, is_line_end))
    unsupported_at(body.range, "a line end in an f-string's field is not supported");
  inner.private_to_ = private_to_;
  const Node* value = inner.expressions();
  inner.expect(Token::Kind::Newline, "the end of the f-string's field");

  std::string_view conversion = shows_itself && !rest.starts_with(':') ? "r" : "";
  if (rest.starts_with("!r") || rest.starts_with("!s")) {
    conversion = rest.substr(1, 1);
    rest.remove_prefix(2);
  }
  const Node* format = nullptr;
  if (rest.starts_with(':')) {
    const std::string_view text = rest.substr(1, end_of_format(rest.substr(1)));
    std::vector<const Node*> format_parts;
    add_formatted(body, text, format_parts);
    format = node(Kind::Formatted, body.range, {}, format_parts);
    rest.remove_prefix(text.size() + 1);
  }
  if (!rest.starts_with('}')) fail_at(value->range, "expected '}' to close this f-string's field");
  rest.remove_prefix(1);
  return node(Kind::Field, value->range, conversion, {value, format});
}

}  // namespace relax::python
