#include <array>

#include "core/python/expression_parser.h"

namespace relax::python {
namespace {

using Kind = Statement::Kind;

class StatementParser : ExpressionParser {
 public:
  using ExpressionParser::ExpressionParser;

  Statements until(Token::Kind last) {
    std::vector<const Statement*> statements;
    while (token().kind != last) {
      if (token().kind == Token::Kind::Indent) {
        fail_at(token().range,
                "this line is indented further than the one above, which opens no block");
      }
      const std::string_view first = token().text;
      if (std::optional<Statement> statement = compound()) {
        statement->text = text_since(first);
        statements.push_back(make(*statement));
      } else {
        simple_line(statements);
      }
    }
    advance();
    return statements;
  }

 private:
  // Nothing where the line opens no block.
  std::optional<Statement> compound() {
    if (at("@") || at("def") || at("class")) return definition();
    if (at("if")) return conditional();
    if (at("try")) return attempt();
    if (at_match()) return matching();
    if (at("async")) return unsupported_block();
    Statement statement{.range = token().range};
    // A formatter breaks a long line after a bracket that holds all the items.
    if (accept("with"))
      return with_items(statement.range, at("(") && rest_of_line().empty() && accept("("));
    if (accept("while")) {
      statement.kind = Kind::While;
      statement.value = expression();
    } else if (accept("for")) {
      statement.kind = Kind::For;
      statement.target = targets();
      expect("in");
      statement.value = expressions();
    } else {
      return std::nullopt;
    }
    read_body(statement);
    if (accept("else")) statement.otherwise = suite();
    return statement;
  }

  // `match` is also a common name.
  bool at_match() const {
    if (!at("match")) return false;
    const std::string_view line = rest_of_line();
    const auto opens_block = [&](size_t end) {
      return line.substr(0, line.substr(0, end).find_last_not_of(" \r") + 1).ends_with(':');
    };
    return line.starts_with(' ') && (opens_block(line.size()) || opens_block(line.find(" #")));
  }

  // `if (<subject> := value,):` around an `if` and an `elif` for each case.
  Statement matching() {
    const SourceRange start = advance().range;
    const Node* subject = node(Node::Kind::Name, start, "<subject>", {});
    const Node* binding = node(Node::Kind::Named, start, subject->text, {expressions()});
    Statement statement{.kind = Kind::If,
                        .range = since(start),
                        .value = node(Node::Kind::Tuple, start, {}, {binding})};
    expect(":");
    expect(Token::Kind::Newline, "the end of the line");
    expect(Token::Kind::Indent, "an indented `case`");
    statement.body = {make(cases(subject))};
    expect(Token::Kind::Dedent, "`case`");
    return statement;
  }

  Statement cases(const Node* subject) {
    const auto nested = nest();
    Statement statement{.kind = Kind::If, .range = token().range};
    expect("case");
    statement.value = case_pattern(subject);
    if (accept("if"))
      statement.value =
          node(Node::Kind::Binary, statement.range, "and", {statement.value, expression()});
    read_body(statement);
    if (at("case")) statement.otherwise = {make(cases(subject))};
    return statement;
  }

  // Passed over whole, so that it is an error only if it runs.
  Statement unsupported_block() {
    const Statement statement{
        .kind = Kind::Unsupported, .range = token().range, .name = token().text};
    while (advance().kind != Token::Kind::Newline) continue;
    for (int depth = 0; depth > 0 || token().kind == Token::Kind::Indent;) {
      const Token::Kind kind = advance().kind;
      depth += (kind == Token::Kind::Indent ? 1 : 0) - (kind == Token::Kind::Dedent ? 1 : 0);
    }
    return statement;
  }

  void read_body(Statement& statement) {
    statement.range = since(statement.range);
    statement.body = suite();
  }

  Statements suite() {
    const auto nested = nest();
    expect(":");
    if (token().kind != Token::Kind::Newline) {
      std::vector<const Statement*> statements;
      simple_line(statements);
      return statements;
    }
    advance();
    expect(Token::Kind::Indent, "an indented block");
    return until(Token::Kind::Dedent);
  }

  Statement conditional() {
    Statement statement{.kind = Kind::If, .range = advance().range};
    statement.value = expression();
    read_body(statement);
    if (at("elif")) {
      const auto nested = nest();
      statement.otherwise = {make(conditional())};
    } else if (accept("else")) {
      statement.otherwise = suite();
    }
    return statement;
  }

  Statement attempt() {
    Statement statement{.kind = Kind::Try, .range = advance().range};
    read_body(statement);
    std::vector<const Statement*> handlers;
    while (at("except")) {
      Statement handler{.kind = Kind::Except, .range = advance().range};
      if (!at(":")) handler.value = expression();
      if (accept("as")) handler.target = targets();
      read_body(handler);
      handlers.push_back(make(handler));
    }
    statement.handlers = handlers;
    if (!handlers.empty() && accept("else")) statement.otherwise = suite();
    if (!accept("finally")) {
      if (handlers.empty()) fail_expecting("'except' or 'finally'");
      return statement;
    }
    return {.kind = Kind::Finally,
            .range = statement.range,
            .body = handlers.empty() ? statement.body : Statements{make(statement)},
            .otherwise = suite()};
  }

  // `with a, b:` is one `with` inside another.
  Statement with_items(SourceRange start, bool is_bracketed) {
    Statement statement{.kind = Kind::With, .range = start, .value = expression()};
    if (accept("as")) statement.target = expression();
    const bool has_comma = accept(",");
    if (is_bracketed ? !accept(")") : has_comma) {
      if (!has_comma) fail_expecting("',' or ')'");
      const auto nested = nest();
      statement.range = since(start);
      statement.body = {make(with_items(start, is_bracketed))};
    } else {
      read_body(statement);
    }
    return statement;
  }

  Statement definition() {
    std::vector<const Node*> decorators;
    while (accept("@")) {
      decorators.push_back(expression());
      expect(Token::Kind::Newline, "the end of the line");
    }
    if (at("async")) return unsupported_block();
    Statement statement{.kind = at("def") ? Kind::Def : Kind::Class,
                        .range = token().range,
                        .decorators = decorators};
    if (!accept("def") && !accept("class")) fail_expecting("'def' or 'class' after a decorator");
    statement.name = name();
    const SourceRange heading = since(statement.range);
    if (accept("[")) statement.target = type_parameters();
    if (statement.kind == Kind::Def) {
      expect("(");
      statement.parameters = parameters(")");
      if (accept("->")) statement.annotation = expression();
    } else if (const SourceRange start = token().range; accept("(")) {
      const Nodes bases = arguments();
      statement.value = node(Node::Kind::Tuple, start, {}, bases);
    }
    const std::string qualified = cat(outer_names_, statement.name);
    if (statement.kind == Kind::Class && !outer_names_.empty())
      statement.annotation = node(Node::Kind::String, heading, Name(qualified), {});
    const ScopedValue names(outer_names_, cat(qualified.substr(0, longest_name),
                                              statement.kind == Kind::Def ? ".<locals>." : "."));
    // The functions of a TVMScript module keep their names.
    const bool has_private_names =
        statement.kind == Kind::Class && (decorators.empty() || statement.value);
    const size_t first_letter =
        std::min(statement.name.find_first_not_of('_'), statement.name.size());
    const ScopedValue in_class(private_to_, has_private_names
                                                ? statement.name.substr(first_letter, longest_name)
                                                : private_to_);
    const ScopedValue own(has_yield_, false);
    read_body(statement);
    statement.is_generator = has_yield_;
    statement.range = heading;
    return statement;
  }

  // Each is a Name, or with a bound, as in `n: T.int32`, a Keyword.
  const Node* type_parameters() {
    const SourceRange start = token().range;
    std::vector<const Node*> all;
    while (!accept("]")) {
      const SourceRange place = token().range;
      const std::string_view word = name();
      all.push_back(accept(":") ? node(Node::Kind::Keyword, place, word, {expression()})
                                : node(Node::Kind::Name, place, word, {}));
      if (!at("]")) expect(",");
    }
    return node(Node::Kind::Tuple, start, {}, all);
  }

  void simple_line(std::vector<const Statement*>& statements) {
    do {
      const Token first = token();
      Statement statement = simple();
      statement.range = since(first.range);
      statement.text = text_since(first.text);
      statements.push_back(make(statement));
    } while (accept(";") && token().kind != Token::Kind::Newline);
    expect(Token::Kind::Newline, "the end of the line");
  }

  const Node* any_expressions() {
    return token().kind == Token::Kind::Newline || at(";") ? nullptr : expressions();
  }

  Statement simple() {
    if (accept("pass")) return {.kind = Kind::Pass};
    if (accept("break")) return {.kind = Kind::Break};
    if (accept("continue")) return {.kind = Kind::Continue};
    if (accept("return")) return {.kind = Kind::Return, .value = any_expressions()};
    if (accept("del")) return {.kind = Kind::Delete, .target = expressions()};
    if (at("global") || at("nonlocal")) return declaration();
    if (at("yield")) return yield_statement();
    if (accept("raise")) {
      const Statement statement{.kind = Kind::Raise, .value = any_expressions()};
      if (accept("from")) expression();
      return statement;
    }
    if (accept("assert")) {
      const Node* condition = expression();
      return {.kind = Kind::Assert,
              .annotation = accept(",") ? expression() : nullptr,
              .value = condition};
    }
    if (at("import") || at("from")) return import_statement();
    return assignment_or_expression();
  }

  Statement declaration() {
    const Token first = advance();
    std::vector<const Node*> names;
    do {
      const SourceRange start = token().range;
      const std::string_view word = name();
      names.push_back(node(Node::Kind::Name, start, word, {}));
    } while (accept(","));
    return {.kind = first.text == "global" ? Kind::Global : Kind::Nonlocal,
            .target = node(Node::Kind::Tuple, first.range, {}, names)};
  }

  // `yield from items` is a loop over them.
  Statement yield_statement() {
    const SourceRange start = advance().range;
    has_yield_ = true;
    if (!accept("from")) return {.kind = Kind::Yield, .value = any_expressions()};
    const Node* items = expression();
    const Node* item = node(Node::Kind::Name, start, "<item>", {});
    return {.kind = Kind::For,
            .target = item,
            .value = items,
            .body = {make(Statement{.kind = Kind::Yield, .range = item->range, .value = item})}};
  }

  Statement import_statement() {
    const SourceRange start = token().range;
    std::string package;
    if (accept("from")) {
      while (at(".") || at("...")) package += advance().text;
      if (!at("import")) package += dotted_name() + ".";
    }
    expect("import");
    std::vector<const Node*> bindings;
    const bool is_bracketed = accept("(");
    do {
      if (is_bracketed && at(")")) break;
      const SourceRange place = token().range;
      const std::string whole = accept("*") ? "*" : dotted_name();
      const bool is_renamed = accept("as");
      const std::string path = is_renamed ? whole : whole.substr(0, whole.find('.'));
      const Name bound = is_renamed ? Name(name()) : Name(path);
      const Node* source = node(Node::Kind::String, place, Name(package + path), {});
      const Node* loaded = node(Node::Kind::String, place, Name(package + whole), {});
      bindings.push_back(node(Node::Kind::Keyword, place, bound, {source, loaded}));
    } while (accept(","));
    if (is_bracketed) expect(")");
    return {.kind = Kind::Import, .value = node(Node::Kind::Tuple, start, {}, bindings)};
  }

  std::string dotted_name() {
    std::string path(name());
    while (accept(".")) path += cat(".", name());
    return path;
  }

  Statement assignment_or_expression() {
    Statement statement{.kind = Kind::Assign, .target = expressions()};
    if (accept(":")) {
      statement.annotation = annotation();
      if (!accept("=")) statement.kind = Kind::Declare;
    } else if (token().text.size() > 1 && token().kind == Token::Kind::Symbol &&
               token().text.ends_with('=')) {
      statement.name = advance().text;
      statement.name.remove_suffix(1);
    } else if (!accept("=")) {
      return {.kind = Kind::Expression, .value = statement.target};
    }
    if (statement.kind == Kind::Declare) return statement;
    statement.value = expressions();
    if (!at("=") || statement.annotation || !statement.name.empty()) return statement;
    std::vector targets{statement.target};
    while (accept("=")) targets.push_back(std::exchange(statement.value, expressions()));
    statement.target = node(Node::Kind::Targets, targets[0]->range, {}, targets);
    return statement;
  }

  static constexpr size_t longest_name = 1000;
  std::string outer_names_;  // Of the definitions that are open, as in `__qualname__`.
  bool has_yield_ = false;   // In the function that is being read.
};

}  // namespace

Statements parse_file(std::string_view text, const Placing& placing, size_t begin) {
  return StatementParser(text, placing, begin).until(Token::Kind::End);
}

}  // namespace relax::python
