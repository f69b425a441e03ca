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
      if (const Statement* statement = compound()) {
        statements.push_back(statement);
      } else {
        simple_line(statements);
      }
    }
    advance();
    return statements;
  }

 private:
  // Null where the line opens no block.
  const Statement* compound() {
    if (at("@") || at("def") || at("class")) return definition();
    if (at("if")) return conditional();
    Statement statement{.range = token().range};
    if (accept("with")) return with_items(statement.range);
    if (accept("while")) {
      statement.kind = Kind::While;
      statement.value = expression();
    } else if (accept("for")) {
      statement.kind = Kind::For;
      statement.target = targets();
      expect("in");
      statement.value = expressions();
    } else {
      return nullptr;
    }
    read_body(statement);
    return make(statement);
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

  const Statement* conditional() {
    Statement statement{.kind = Kind::If, .range = advance().range};
    statement.value = expression();
    read_body(statement);
    if (at("elif")) {
      const auto nested = nest();
      statement.otherwise = {conditional()};
    } else if (accept("else")) {
      statement.otherwise = suite();
    }
    return make(statement);
  }

  // `with a, b:` is one `with` inside another.
  const Statement* with_items(SourceRange start) {
    Statement statement{.kind = Kind::With, .range = start, .value = expression()};
    if (accept("as")) statement.target = expression();
    if (accept(",")) {
      const auto nested = nest();
      statement.range = since(start);
      statement.body = {with_items(start)};
    } else {
      read_body(statement);
    }
    return make(statement);
  }

  const Statement* definition() {
    std::vector<const Node*> decorators;
    while (accept("@")) {
      decorators.push_back(expression());
      expect(Token::Kind::Newline, "the end of the line");
    }
    Statement statement{.kind = at("def") ? Kind::Def : Kind::Class,
                        .range = token().range,
                        .decorators = decorators};
    if (!accept("def") && !accept("class")) fail_expecting("'def' or 'class' after a decorator");
    statement.name = name();
    const SourceRange heading = since(statement.range);
    if (accept("[")) {
      statement.target = targets();
      expect("]");
    }
    if (statement.kind == Kind::Def) {
      statement.parameters = parameters();
      if (accept("->")) statement.annotation = expression();
    } else if (accept("(") && !accept(")")) {
      expressions();
      expect(")");
    }
    read_body(statement);
    statement.range = heading;
    return make(statement);
  }

  List<Parameter> parameters() {
    std::vector<Parameter> all;
    expect("(");
    while (!accept(")")) {
      Parameter parameter{.range = token().range};
      if (at("*") || at("**"))
        unsupported_at(token().range, "a variable number of parameters is not supported");
      parameter.name = name();
      if (accept(":")) parameter.annotation = expression();
      if (accept("=")) parameter.fallback = expression();
      parameter.range = since(parameter.range);
      all.push_back(parameter);
      if (!at(")") && !accept(",")) fail_expecting("',' or ')'");
    }
    return all;
  }

  void simple_line(std::vector<const Statement*>& statements) {
    do {
      const SourceRange start = token().range;
      Statement statement = simple();
      statement.range = since(start);
      statements.push_back(make(statement));
    } while (accept(";") && token().kind != Token::Kind::Newline);
    expect(Token::Kind::Newline, "the end of the line");
  }

  bool at_end_of_statement() const { return token().kind == Token::Kind::Newline || at(";"); }

  Statement simple() {
    if (accept("pass")) return {.kind = Kind::Pass};
    if (accept("break")) return {.kind = Kind::Break};
    if (accept("continue")) return {.kind = Kind::Continue};
    if (accept("return"))
      return {.kind = Kind::Return, .value = at_end_of_statement() ? nullptr : expressions()};
    if (accept("assert")) {
      const Node* condition = expression();
      return {.kind = Kind::Assert,
              .annotation = accept(",") ? expression() : nullptr,
              .value = condition};
    }
    if (at("import") || at("from")) return import_statement();
    if (contains(std::array{"try", "raise", "del", "global", "yield"}, token().text)) {
      unsupported_at(token().range, "`", token().text,
                     "` is not supported: the text is read, never run as Python");
    }
    return assignment_or_expression();
  }

  // What it imports is not kept: the names of TVMScript are always I, R and T.
  Statement import_statement() {
    if (accept("from")) dotted_name();
    expect("import");
    const bool is_bracketed = accept("(");
    do {
      if (accept("*") || at(")")) break;
      dotted_name();
      if (accept("as")) name();
    } while (accept(","));
    if (is_bracketed) expect(")");
    return {.kind = Kind::Import};
  }

  void dotted_name() {
    do {
      name();
    } while (accept("."));
  }

  Statement assignment_or_expression() {
    Statement statement{.kind = Kind::Assign, .target = expressions()};
    if (accept(":")) {
      statement.annotation = annotation();
      expect("=");
    } else if (token().text.size() > 1 &&
               contains(
                   std::array{"+=", "-=", "*=", "/=", "//=", "%=", "<<=", ">>=", "|=", "&=", "^="},
                   token().text)) {
      statement.name = advance().text;
      statement.name.remove_suffix(1);
    } else if (!accept("=")) {
      return {.kind = Kind::Expression, .value = statement.target};
    }
    statement.value = expressions();
    return statement;
  }
};

}  // namespace

Statements parse_file(std::string_view text, SourceRange place) {
  return StatementParser(text, place).until(Token::Kind::End);
}

}  // namespace relax::python
