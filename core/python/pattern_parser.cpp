// The patterns of `match`. Each becomes an ordinary condition, so that nothing else need know of them:
//
//   case Point(y=[first, *_]):
//       isinstance(s, Point) and bound(p := s.y) and is_sequence(p) and bound(q := p[0]) and
//       bound(first := q)
//
// The functions that it calls are in builtins/matching.cpp, under names that no script can hide.

#include "core/python/expression_parser.h"
#include "core/support/function_ref.h"

namespace relax::python {

class PatternParser {
 public:
  explicit PatternParser(ExpressionParser& parser)
      : parser_(parser), start_(parser.token().range) {}

  const Node* whole(const Node* subject) {
    std::vector<Item> items{item()};
    bool has_comma = false;
    while (parser_.accept(",")) {
      has_comma = true;
      if (!parser_.at(":") && !parser_.at("if")) items.push_back(item());
    }
    const Node* all = (has_comma ? sequence_of(items) : items[0].test)(subject);
    for (const std::string_view name : captured_)
      all = both(all, bind(name, node(Kind::Name, hidden(name))));
    return all;
  }

 private:
  using Kind = Node::Kind;
  using Test = std::function<const Node*(const Node* subject)>;
  struct Item {
    Test test;
    bool is_starred = false;
  };

  const Node* node(Kind kind, std::string_view text, Nodes children = {}) const {
    return parser_.node(kind, start_, text, children);
  }
  const Node* number(int64_t value) const {
    const Node* size = node(Kind::Number, Name(cat(std::abs(value))));
    return value < 0 ? node(Kind::Unary, "-", {size}) : size;
  }
  const Node* call(std::string_view function, std::vector<const Node*> arguments) const {
    arguments.insert(arguments.begin(), node(Kind::Name, function));
    return node(Kind::Call, {}, arguments);
  }
  const Node* both(const Node* a, const Node* b) const { return node(Kind::Binary, "and", {a, b}); }

  static Name hidden(std::string_view name) { return cat("<held ", name, ">"); }
  const Node* bind(std::string_view name, const Node* value) const {
    return call("<bound>", {node(Kind::Named, name, {value})});
  }

  // The name itself is bound only once the whole pattern has matched.
  Test capture(std::string_view name) {
    if (name == "_") return [this](const Node* /*subject*/) { return node(Kind::Name, "True"); };
    if (!contains(captured_, name)) captured_.push_back(name);
    return [this, name](const Node* subject) { return bind(hidden(name), subject); };
  }

  // Evaluates `part` once.
  const Node* test_part(const Test& test, const Node* part) const {
    const Name name = hidden(cat(++parts_));
    return both(bind(name, part), test(node(Kind::Name, name)));
  }

  Item item() {
    return parser_.accept("*") ? Item{capture(parser_.name()), true} : Item{pattern()};
  }

  Test pattern() {
    const auto nested = parser_.nest();
    std::vector<Test> choices{closed()};
    while (parser_.accept("|")) choices.push_back(closed());
    const Test whole = parser_.accept("as") ? capture(parser_.name()) : nullptr;
    return [this, choices = std::move(choices), whole](const Node* subject) {
      const Node* any = choices[0](subject);
      for (size_t i = 1; i < choices.size(); ++i)
        any = node(Kind::Binary, "or", {any, choices[i](subject)});
      return whole ? both(any, whole(subject)) : any;
    };
  }

  Test closed() {
    if (parser_.accept("{")) return mapping();
    if (parser_.at("[") || parser_.at("(")) return bracketed();
    if (parser_.token().kind != Token::Kind::Name) return compared("==", parser_.unary());
    const Node* value = dotted_name();
    if (parser_.accept("(")) return instance(value);
    if (value->kind == Kind::Attribute) return compared("==", value);
    return contains(std::array{"None", "True", "False"}, value->text) ? compared("is", value)
                                                                      : capture(value->text);
  }

  const Node* dotted_name() {
    const Node* value = node(Kind::Name, parser_.name());
    while (parser_.accept(".")) value = node(Kind::Attribute, parser_.name(), {value});
    return value;
  }

  Test compared(std::string_view symbol, const Node* value) const {
    return [this, symbol, value](const Node* subject) {
      return node(Kind::Binary, symbol, {subject, value});
    };
  }

  // Calls `read` for each item. True if there was a comma.
  bool until(std::string_view closer, FunctionRef<void()> read) {
    bool has_comma = false;
    while (!parser_.at(closer)) {
      read();
      if (!parser_.accept(",")) break;
      has_comma = true;
    }
    parser_.expect(closer);
    return has_comma;
  }

  Test bracketed() {
    const bool is_list = parser_.advance().text == "[";
    std::vector<Item> items;
    const bool has_comma = until(is_list ? "]" : ")", [&] { items.push_back(item()); });
    return is_list || has_comma || items.empty() ? sequence_of(std::move(items)) : items[0].test;
  }

  Test sequence_of(std::vector<Item> items) const {
    const auto stars = std::ranges::count_if(items, &Item::is_starred);
    if (stars > 1) fail_at(start_, "a pattern may have one starred name at most");
    return [this, items = std::move(items), stars](const Node* subject) {
      const auto count = static_cast<int64_t>(items.size());
      const Node* all = call("<is sequence>", {subject, number(count - stars), number(stars)});
      bool is_past_star = false;
      for (int64_t i = 0; i < count; ++i) {
        const Item& each = items[static_cast<size_t>(i)];
        const Node* part =
            each.is_starred
                ? call("<middle>", {subject, number(i), number(count - 1 - i)})
                : node(Kind::Subscript, {}, {subject, number(is_past_star ? i - count : i)});
        is_past_star = is_past_star || each.is_starred;
        all = both(all, test_part(each.test, part));
      }
      return all;
    };
  }

  Test mapping() {
    std::vector<const Node*> keys;
    std::vector<Test> tests;
    Test rest;
    until("}", [&] {
      if (parser_.accept("**")) {
        rest = capture(parser_.name());
        return;
      }
      keys.push_back(parser_.unary());
      parser_.expect(":");
      tests.push_back(pattern());
    });
    return [this, keys, tests = std::move(tests), rest](const Node* subject) {
      const Node* listed = node(Kind::Tuple, {}, keys);
      const Node* all = call("<has keys>", {subject, listed});
      for (size_t i = 0; i < keys.size(); ++i)
        all = both(all, test_part(tests[i], node(Kind::Subscript, {}, {subject, keys[i]})));
      return rest ? both(all, rest(call("<without keys>", {subject, listed}))) : all;
    };
  }

  Test instance(const Node* type) {
    std::vector<std::pair<std::string_view, Test>>
        parts;  // By attribute, or without one by position.
    until(")", [&] {
      const std::string_view after = parser_.rest_of_line();
      const bool is_named =
          parser_.token().kind == Token::Kind::Name &&
          after.substr(std::min(after.find_first_not_of(' '), after.size())).starts_with('=');
      const std::string_view name = is_named ? parser_.name() : "";
      if (is_named) parser_.expect("=");
      parts.emplace_back(name, pattern());
    });
    return [this, type, parts = std::move(parts)](const Node* subject) {
      const Node* all = call("<is instance>", {subject, type});
      int64_t position = 0;
      for (const auto& [name, test] : parts) {
        const Test if_there = [&, &inner = test](const Node* found) {
          return both(found, test_part(inner, node(Kind::Subscript, {}, {found, number(0)})));
        };
        const Node* key = name.empty() ? number(position++) : node(Kind::String, name);
        all = both(all, test_part(if_there, call("<part>", {subject, type, key})));
      }
      return all;
    };
  }

  ExpressionParser& parser_;
  SourceRange start_;
  std::vector<std::string_view> captured_;
  mutable size_t parts_ = 0;
};

const Node* ExpressionParser::case_pattern(const Node* subject) {
  return PatternParser(*this).whole(subject);
}

}  // namespace relax::python
