#include "core/relay/read/expression_reader.h"

#include <array>

#include "core/relay/literals.h"

namespace relax::relay {
namespace {

struct Infix {
  std::string_view symbol;
  std::string_view op;
  int precedence;
};

// A symbol comes before any that it starts with.
constexpr std::array<Infix, 10> infixes{{{"==", "equal", 1},
                                         {"!=", "not_equal", 1},
                                         {"<=", "less_equal", 2},
                                         {">=", "greater_equal", 2},
                                         {"<", "less", 2},
                                         {">", "greater", 2},
                                         {"+", "add", 3},
                                         {"-", "subtract", 3},
                                         {"*", "multiply", 4},
                                         {"/", "divide", 4}}};

bool is_graph_name(std::string_view name) {
  return !name.empty() && name.find_first_not_of("0123456789") == std::string_view::npos;
}

class ExpressionReader {
 public:
  ExpressionReader(Scanner& scanner, ModuleScope& scope) : scanner_(scanner), scope_(scope) {}

  Expr function(size_t start) {
    const auto variables = variables_.scope();
    const auto type_variables = scope_.types.variables.scope();
    const Origins origins(scanner_.since(start));
    const List<Name> generic_in = scope_.types.read_variables(scanner_);
    std::vector<Expr> operands;
    std::vector<WrittenAttribute> attributes;
    scanner_.expect("(");
    scanner_.list_until(")", [&] {
      if (!accept_attribute(scanner_, attributes)) operands.push_back(bind(new_variable()));
    });
    const Type result = scanner_.accept("->") ? scope_.types.read(scanner_) : new_hole();
    const Type type = function_type(types_of(operands), result, generic_in);
    operands.push_back(braced_block());
    return make_node({.kind = Kind::Function,
                      .operands = operands,
                      .type = type,
                      .attributes = function_attributes(attributes),
                      .origins = origins});
  }

  Expr bare_expression() {
    const size_t start = scanner_.position();
    const Expr body = block();
    if (body->kind == Kind::Function && free_variables_.empty()) return body;
    const Type type = function_type(types_of(free_variables_), new_hole());
    free_variables_.push_back(body);
    return make_node({.kind = Kind::Function,
                      .operands = free_variables_,
                      .type = type,
                      .origins = Origins(scanner_.since(start))});
  }

 private:
  static std::vector<Type> types_of(const std::vector<Expr>& variables) {
    return map_each(variables, [](Expr variable) { return variable->type; });
  }

  Expr finish(size_t start, Node node) const {
    node.origins = Origins(scanner_.since(start));
    return make_node(node);
  }

  Expr finish(size_t start, Kind kind, List<Expr> operands, std::string_view name = {}) const {
    return finish(start, {.kind = kind, .name = name, .operands = operands});
  }

  Expr new_variable() {
    const size_t start = scanner_.position();
    const std::string_view name = scanner_.sees("%") ? scanner_.next_name() : "";
    if (name.empty() || is_graph_name(name)) scanner_.fail_expecting("a variable such as %x");
    scanner_.advance(1 + name.size());
    const Origins origins(scanner_.since(start));
    std::vector<WrittenAttribute> attributes;
    if (scanner_.accept("{")) {
      scanner_.list_until("}", [&] {
        if (!accept_attribute(scanner_, attributes)) scanner_.fail_expecting("virtual_device=");
      });
    }
    return make_node({.kind = Kind::Variable,
                      .name = name,
                      .type = scanner_.accept(":") ? scope_.types.read(scanner_) : new_hole(),
                      .attributes = as_written(attributes),
                      .origins = origins});
  }

  Expr bind(Expr variable) {
    variables_.set(variable->name, variable);
    return variable;
  }

  Expr braced_block() {
    scanner_.expect("{");
    const Expr result = block();
    if (!scanner_.accept("}")) scanner_.fail_expecting("`;` or `}`");
    return result;
  }

  // Bindings and then a result. As the value of another `let`, it stops at the result's `;`.
  Expr block(bool is_value = false) {
    const auto scope = variables_.scope();
    const size_t start = scanner_.position();
    std::vector<Expr> operands;
    while (true) {
      if (scanner_.accept("let")) {
        let_binding(operands);
      } else if (scanner_.accept("free_var")) {
        free_variables_.push_back(bind(new_variable()));
        scanner_.accept(";");
      } else if (!accept_graph_binding()) {
        const Expr value = expression();
        if (is_value || !scanner_.accept(";")) {
          operands.push_back(value);
          return operands.size() == 1 ? value : finish(start, Kind::Let, operands);
        }
        // `a; b` is short for `let %v = a; b`.
        operands.push_back(make_node(
            {.kind = Kind::Variable, .name = "v", .type = new_hole(), .origins = value->origins}));
        operands.push_back(value);
      }
    }
  }

  void let_binding(std::vector<Expr>& operands) {
    const Scanner::Nested nested(scanner_);
    const Expr variable = new_variable();
    scanner_.expect("=");
    if (scanner_.sees("fn")) bind(variable);  // It may call itself.
    const Expr value = scanner_.sees("let") ? block(true) : expression();
    scanner_.expect(";");
    operands.insert(operands.end(), {bind(variable), value});
  }

  bool accept_graph_binding() {
    const std::string_view name = scanner_.sees("%") ? scanner_.next_name() : "";
    if (!is_graph_name(name)) return false;
    Scanner ahead = scanner_;
    ahead.advance(1 + name.size());
    if (ahead.sees("==") || !ahead.accept("=")) return false;
    scanner_ = ahead;
    const Expr value = expression();
    scanner_.expect(";");
    graph_names_[name] = value;
    return true;
  }

  Expr expression(int weakest = 1) {
    const size_t start = scanner_.position();
    Expr left = postfixed();
    while (true) {
      const auto* infix =
          std::find_if(infixes.data(), infixes.data() + infixes.size(),
                       [&](const Infix& each) { return scanner_.sees(each.symbol); });
      if (infix == infixes.data() + infixes.size() || infix->precedence < weakest) return left;
      scanner_.expect(infix->symbol);
      const Expr right = expression(infix->precedence + 1);
      left = finish(start, Kind::Operation, {left, right}, infix->op);
    }
  }

  Expr postfixed() {
    const Scanner::Nested nested(scanner_);
    const size_t start = scanner_.position();
    Expr value = primary();
    while (true) {
      if (scanner_.accept(".")) {
        value = projection(start, value);
      } else if (scanner_.accept("(")) {
        std::vector<Expr> operands{value};
        scanner_.list_until(")", [&] { operands.push_back(expression()); });
        value = finish(start, Kind::Call, operands);
      } else {
        return value;
      }
    }
  }

  Expr projection(size_t start, Expr tuple) {
    const int64_t index = scanner_.index();
    return finish(start, {.kind = Kind::Projection, .operands = {tuple}, .index = index});
  }

  Expr primary() {
    const size_t start = scanner_.position();
    if (scanner_.sees("%")) return local();
    if (scanner_.sees("@")) return global();
    if (scanner_.sees("{")) return braced_block();
    if (scanner_.accept("(")) return bracketed(start);
    if (scanner_.sees_number() || scanner_.sees("True") || scanner_.sees("False")) return literal();
    const std::string_view word = scanner_.word("an expression");
    if (word == "fn") return function(start);
    if (word == "if") return branches(start);
    if (word == "match") return match(start);
    if (word == "meta") return constant(start);
    if (word == "ref") return reference(start, Kind::NewReference, 1);
    if (word == "ref_read") return reference(start, Kind::ReadReference, 1);
    if (word == "ref_write") return reference(start, Kind::WriteReference, 2);
    if (const Expr constructor = value_or(scope_.constructors, word)) {
      const bool is_whole = constructor->type->parts.size() == 1 && !scanner_.sees("(");
      return is_whole ? finish(start, Kind::Call, {constructor}) : constructor;
    }
    return operation(start, word);
  }

  Expr literal() {
    const size_t start = scanner_.position();
    if (!scanner_.sees_number()) {
      const bool value = scanner_.word("True or False") == "True";
      return finish(start, integer_constant(value ? 1 : 0, dtypes::boolean));
    }
    const auto [dtype, integer, real] = scanner_.number();
    return finish(start,
                  dtype.is_float() ? real_constant(real, dtype) : integer_constant(integer, dtype));
  }

  // The longest name that is in scope; what is left of `%t.0` is a projection.
  Expr local() {
    const size_t start = scanner_.position();
    const std::string_view whole = scanner_.next_name();
    for (std::string_view name = whole; !name.empty();) {
      const Expr* variable = variables_.find(name);
      if (const Expr found = variable ? *variable : value_or(graph_names_, name)) {
        scanner_.advance(1 + name.size());
        return found;
      }
      const size_t cut = name.substr(0, longest_dotted_name).find_last_of("./");
      name = name.substr(0, cut == std::string_view::npos ? 0 : cut);
    }
    if (whole.empty()) scanner_.fail_expecting("an expression");
    scanner_.advance(1 + whole.size());
    fail_at(scanner_.since(start), "%", whole, " is not defined here",
            is_graph_name(whole) ? "" : did_you_mean(whole, variables_.keys()));
  }

  Expr global() {
    const size_t start = scanner_.position();
    const std::string_view name = scanner_.next_name();
    if (name.empty()) scanner_.fail_expecting("a function's name such as @main");
    scanner_.advance(1 + name.size());
    return finish(start, Kind::Global, {}, name);
  }

  Expr bracketed(size_t start) {
    std::vector<Expr> fields;
    if (!scanner_.sees(")")) {
      fields.push_back(block());
      if (scanner_.accept(")")) return fields[0];
      if (!scanner_.accept(",")) scanner_.fail_expecting("`,` or `)`");
    }
    scanner_.list_until(")", [&] { fields.push_back(expression()); });
    return finish(start, Kind::Tuple, fields);
  }

  Expr subject() {
    scanner_.expect("(");
    const Expr value = expression();
    scanner_.expect(")");
    return value;
  }

  Expr branches(size_t start) {
    const Expr condition = subject();
    const Origins origins(scanner_.since(start));
    const Expr then = braced_block();
    scanner_.expect("else");
    const Expr otherwise = scanner_.sees("if") ? postfixed() : braced_block();
    return make_node(
        {.kind = Kind::If, .operands = {condition, then, otherwise}, .origins = origins});
  }

  Expr match(size_t start) {
    const Name keyword = scanner_.accept("?") ? "match?" : "match";
    std::vector<Expr> operands{subject()};
    const Origins origins(scanner_.since(start));
    scanner_.expect("{");
    if (scanner_.sees("}")) scanner_.fail_expecting("a pattern");
    scanner_.list_until("}", [&] {
      const auto scope = variables_.scope();
      operands.push_back(pattern());
      scanner_.expect("=>");
      operands.push_back(block());
    });
    return make_node(
        {.kind = Kind::Match, .name = keyword, .operands = operands, .origins = origins});
  }

  Expr pattern() {
    const Scanner::Nested nested(scanner_);
    const size_t start = scanner_.position();
    if (scanner_.sees("%")) return bind(new_variable());
    if (scanner_.accept("_")) return finish(start, Kind::Wildcard, {});
    std::vector<Expr> operands;
    const bool is_tuple = scanner_.sees("(");
    if (!is_tuple) {
      operands.push_back(value_or(scope_.constructors, scanner_.next_word()));
      if (!operands[0])
        scanner_.fail_expecting("a pattern: a constructor, a tuple, a variable or _");
      scanner_.word("a constructor");
    }
    if (scanner_.accept("(")) scanner_.list_until(")", [&] { operands.push_back(pattern()); });
    return finish(start, is_tuple ? Kind::TuplePattern : Kind::ConstructorPattern, operands);
  }

  Expr reference(size_t start, Kind kind, size_t count) {
    const std::string_view keyword = scanner_.text_since(start);
    std::vector<Expr> operands;
    scanner_.expect("(");
    scanner_.list_until(")", [&] { operands.push_back(expression()); });
    if (operands.size() != count)
      fail_at(scanner_.since(start), keyword, " takes ", counted(count, "argument"));
    return finish(start, kind, operands, keyword);
  }

  // After the word `meta`.
  Expr constant(size_t start) {
    scanner_.expect("[");
    const std::string_view table = scanner_.word("relay.Constant");
    scanner_.expect("]");
    scanner_.expect("[");
    const int64_t index = scanner_.index();
    scanner_.expect("]");
    const SourceRange range = scanner_.since(start);
    if (table != "relay.Constant")
      unsupported_at(range, "meta[", table, "] as a value is not supported");
    Expr& known = constants_[index];
    if (known) return known;

    Node node{.kind = Kind::Constant, .index = index};
    if (scope_.metadata) {
      if (std::cmp_greater_equal(index, scope_.metadata->size()))
        fail_at(range, "the metadata has only ", counted(scope_.metadata->size(), "constant"));
      node = *(*scope_.metadata)[index];
    } else {
      node.type = scope_.types.read_comment(scanner_);
    }
    if (!node.type || node.type->kind != TypeKind::Tensor) {
      fail_at(range, "this constant's type is not known: print the module with ",
              "astext(show_meta_data=True), or follow it with /* ty=Tensor[(2, 3), float32] */");
    }
    return known = finish(start, node);
  }

  Expr operation(size_t start, std::string_view name) {
    const SourceRange name_range = scanner_.since(start);
    if (!scanner_.accept("(")) fail_without_call(name_range, name);
    std::vector<Expr> operands;
    std::vector<WrittenAttribute> written;
    scanner_.list_until(")", [&] {
      if (!accept_attribute(scanner_, written)) operands.push_back(expression());
    });
    return finish(start, checked_operation(name, name_range, operands, written));
  }

  [[noreturn]] static void fail_without_call(SourceRange range, std::string_view name) {
    if (find_op(name))
      unsupported_at(range, "an operator as a value is not supported; call ", name);
    fail_at(range, name, " is not defined; a variable starts with %, and a function with @");
  }

  Node checked_operation(std::string_view name, SourceRange range, List<Expr> operands,
                         const std::vector<WrittenAttribute>& written) {
    Node node{.kind = Kind::Operation, .name = name, .operands = operands};
    if (const Op* op = find_op(name)) {
      node.attributes =
          located(range, [&] { return scope_.operator_attributes.complete(*op, written); });
      return node;
    }
    node.attributes = as_written(written);
    node.type = scope_.types.read_comment(scanner_);
    if (!node.type) {
      unsupported_at(range, "the operator ", name,
                     " is not supported unless a /* ty=... */ after the ", "call gives its type",
                     did_you_mean(name, op_names()));
    }
    return node;
  }

  // Keeps a long row of projections from costing the square of its length.
  static constexpr size_t longest_dotted_name = 1024;

  Scanner& scanner_;
  ModuleScope& scope_;
  ScopedMap<std::string_view, Expr> variables_;
  // Not scoped: TVM prints a node that two branches share inside the first.
  std::unordered_map<std::string_view, Expr> graph_names_;
  std::unordered_map<int64_t, Expr> constants_;
  std::vector<Expr> free_variables_;
};

}  // namespace

Expr read_function(Scanner& scanner, ModuleScope& scope, size_t start) {
  return ExpressionReader(scanner, scope).function(start);
}

Expr read_bare_expression(Scanner& scanner, ModuleScope& scope) {
  return ExpressionReader(scanner, scope).bare_expression();
}

}  // namespace relax::relay
