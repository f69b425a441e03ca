#include <unordered_set>

#include "core/relay/metadata.h"
#include "core/relay/read/expression_reader.h"
#include "core/relay/relay.h"
#include "core/relay/walk.h"

namespace relax::relay {
namespace {

constexpr std::string_view metadata_mark = "#[metadata]";

size_t start_of_metadata(std::string_view text) {
  const size_t found = text.rfind(metadata_mark);
  if (found == std::string_view::npos) return text.size();
  const size_t next = text.find_first_not_of(" \t\r\n", found + metadata_mark.size());
  return next == std::string_view::npos || text[next] == '{' ? found : text.size();
}

void skip_version(Scanner& scanner) {
  if (scanner.accept("v0.0.4") || !scanner.accept("#[")) return;
  scanner.expect("version");
  scanner.expect("=");
  const size_t start = scanner.position();
  if (scanner.string() != "0.0.5")
    unsupported_at(scanner.since(start),
                   "this version of Relay's text is not supported; only 0.0.5 is");
  scanner.expect("]");
}

// Types may name each other in any order, so all are declared before one is read.
void declare_data_types(Scanner scanner, TypeReader& types) {
  while (scanner.accept("type")) {
    const size_t start = scanner.position();
    const std::string_view name = scanner.word("the type's name");
    const SourceRange range = scanner.since(start);
    const auto scope = types.variables.scope();
    if (!types.data_type_arities.emplace(name, types.read_variables(scanner).size()).second)
      fail_at(range, "the type ", name, " is defined twice");
    while (!scanner.at_end() && !scanner.accept("}")) scanner.advance(1);
  }
}

DataType read_data_type(Scanner& scanner, ModuleScope& scope) {
  const auto type_scope = scope.types.variables.scope();
  const Name name = scanner.word("the type's name");
  const List<Name> variables = scope.types.read_variables(scanner);
  const Type result = make_type(
      {.kind = TypeKind::Data, .name = name, .parts = map_each(variables, [&](Name variable) {
                                               return *scope.types.variables.find(variable);
                                             })});
  std::vector<Expr> constructors;
  scanner.expect("{");
  scanner.list_until("}", [&] {
    const size_t start = scanner.position();
    const Name constructor = scanner.word("a constructor");
    std::vector<Type> fields;
    if (scanner.accept("("))
      scanner.list_until(")", [&] { fields.push_back(scope.types.read(scanner)); });
    constructors.push_back(make_node({.kind = Kind::Constructor,
                                      .name = constructor,
                                      .type = function_type(fields, result, variables)}));
    if (!scope.constructors.emplace(constructor, constructors.back()).second)
      fail_at(scanner.since(start), "the constructor ", constructor, " is defined twice");
  });
  return {name, variables, constructors};
}

Definition read_definition(Scanner& scanner, ModuleScope& scope) {
  const size_t start = scanner.position();
  if (!scanner.accept("def")) scanner.fail_expecting("`def` or `type`");
  const Name name = scanner.sees("@") ? scanner.next_name() : "";
  if (name.empty()) scanner.fail_expecting("a function's name such as @main");
  scanner.advance(1 + name.size());
  const Expr function = read_function(scanner, scope, start);
  for (const Expr variable : free_variables(function))
    fail_at(variable->origins.first(), "%", variable->name, " must be a parameter of @", name);
  return {name, function};
}

Module read_definitions(Scanner& scanner, ModuleScope& scope) {
  Module module;
  std::vector<DataType> data_types;
  std::unordered_set<std::string_view> names;
  while (!scanner.at_end()) {
    if (scanner.sees("type")) {
      declare_data_types(scanner, scope.types);
      while (scanner.accept("type")) data_types.push_back(read_data_type(scanner, scope));
      continue;
    }
    const auto [name, function] = module.definitions.emplace_back(read_definition(scanner, scope));
    if (!names.insert(name).second)
      fail_at(function->origins.first(), "@", name, " is defined twice");
  }
  module.data_types = data_types;
  return module;
}

bool starts_bare_expression(const Scanner& scanner) {
  return scanner.sees("fn") || scanner.sees("free_var") || scanner.sees("let") || scanner.sees("%");
}

}  // namespace

bool is_relay_text(std::string_view text) {
  try {
    Scanner scanner(text);
    if (scanner.accept("#[")) return scanner.sees("version");
    if (scanner.accept("def")) return scanner.sees("@");
    if (scanner.accept("type")) return !scanner.next_word().empty();
    if (scanner.accept("fn")) return scanner.sees("(") || scanner.sees("[");
    if (scanner.accept("let") || scanner.accept("free_var")) return scanner.sees("%");
    return scanner.sees("v0.0.4") || scanner.sees("%0");
  } catch (const Diagnostic&) {
    return true;  // A `/*` that is never closed, which Python has none of.
  }
}

Module read_module(std::string_view text) {
  ModuleScope scope;
  const size_t end = start_of_metadata(text);
  if (end < text.size()) {
    const size_t json = end + metadata_mark.size();
    scope.metadata = located(SourceRange{static_cast<uint32_t>(end), static_cast<uint32_t>(json)},
                             [&] { return read_metadata(text.substr(json)); });
  }
  Scanner scanner(text.substr(0, end));
  skip_version(scanner);
  if (!starts_bare_expression(scanner)) return infer_types(read_definitions(scanner, scope));
  const Expr main = read_bare_expression(scanner, scope);
  if (!scanner.at_end()) scanner.fail_expecting("the end of the text");
  return infer_types({.definitions = {{"main", main}}});
}

Module read_excerpt(const script::Excerpt& code) {
  if (code.is_all_that_was_pasted()) return read_module(code.text());
  Module module;
  code.placing_errors([&] { module = read_module(code.text()); });
  for (auto& [name, function] : module.definitions) {
    function = Rewriter().rewrite(function, [&](Expr node, Expr /*original*/) {
      Node placed = *node;
      if (const auto range = node->origins.first()) placed.origins = Origins(code.place_of(*range));
      return make(placed);
    });
  }
  return module;
}

}  // namespace relax::relay
