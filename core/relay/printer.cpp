// Prints Relay as TVM does. Two things happen to a node, at different times:
//
//   It is *written*, after its operands: its own text is made, such as `exp(%x)`.
//   It is *named* when its first user is written: `%0 = exp(%x);` goes into the open block.
//
// So `(f(a), g(h(b)))` names h, f and g in that order. Numbers and variables' names count through
// the whole module.

#include <bit>
#include <cctype>

#include "core/relay/metadata.h"
#include "core/relay/relay.h"
#include "core/relay/text.h"
#include "core/relay/walk.h"
#include "core/support/name_supply.h"
#include "core/support/scoped_map.h"
#include "core/support/sorting.h"

namespace relax::relay {
namespace {

constexpr std::string_view omitted_metadata =
    "\n/* For debugging purposes the metadata section has been omitted.\n"
    " * If you would like to see the full metadata section you can set the \n"
    " * option to `True` when invoking `astext`. \n"
    " */\n";

std::string type_comment(Expr node) { return cat(" /* ty=", node->type, " */"); }

std::string type_variables(List<Name> names) {
  return names.empty() ? "" : cat("[", join(names), "]");
}

Text data_type(const DataType& definition) {
  Text constructors;
  for (const Expr& constructor : definition.constructors) {
    if (&constructor != definition.constructors.begin()) constructors.end_line();
    const List<Type> parts = constructor->type->parts;
    const std::string fields = join(parts.slice(0, parts.size() - 1));
    constructors << cat(constructor->name, fields.empty() ? "" : cat("(", fields, ")"), ",");
  }
  Text text(cat("type ", definition.name, type_variables(definition.variables), " {"));
  text.add_indented(std::move(constructors)) << "}";
  return text;
}

// A float's spelling has only six digits, so two that differ may be spelled alike.
std::string exact_spelling(const AttributeValue& value) {
  if (value.kind == AttributeValue::Kind::List)
    return cat("[", join(map_each(value.items, exact_spelling)), "]");
  return cat(value.spelling, "#", std::bit_cast<uint64_t>(value.real));
}

template <typename Items>
auto sorted_by_name(const Items& items) {
  std::vector sorted(items.begin(), items.end());
  sort_by(sorted, [](const auto& each) -> std::string_view { return each.name; });
  return sorted;
}

class Printer {
 public:
  // For a key, variables lose their names, and constants and attributes show their exact values.
  explicit Printer(bool is_for_key = false) : is_for_key_(is_for_key) {}

  Text outermost(std::string_view keyword, Expr node) {
    graph_ = {};
    walk(node, [&](Expr user) {
      for (const Expr operand : user->operands) ++graph_.uses[operand];
    });
    return function(keyword, node);
  }

  const std::vector<Expr>& constants() const { return constants_; }

 private:
  const std::string& new_name(Expr variable) {
    const std::string_view hint = is_for_key_ ? "v" : std::string_view(variable->name);
    const bool starts_well = std::isalpha(static_cast<unsigned char>(hint[0])) != 0;
    return graph_.names[variable] = names_.fresh(cat(starts_well ? "%" : "%v", hint));
  }

  std::string declare(Expr variable) {
    std::string text = new_name(variable);
    if (!variable->attributes.empty())
      text += cat(" {", join(with_attribute_texts({}, variable->attributes)), "}");
    return cat(text, ": ", variable->type, type_comment(variable));
  }

  std::vector<std::string> with_attribute_texts(std::vector<std::string> items,
                                                Attributes all) const {
    std::vector<std::string> texts;
    for (const auto& [name, value, is_default] : all) {
      if (is_for_key_) {
        texts.push_back(cat(name, "=", exact_spelling(value)));
      } else if (!is_default) {
        texts.push_back(cat(name, "=", value.spelling));
      }
    }
    if (is_for_key_) sort_by(texts);
    items.insert(items.end(), texts.begin(), texts.end());
    return items;
  }

  std::string constant(Expr node) {
    if (is_for_key_) return cat("<", node->data.empty() ? cat(node->index) : cat(node->data), ">");
    if (!node->name.empty()) return cat(node->name);
    const auto [entry, is_new] = constant_numbers_.try_emplace(node, constants_.size());
    if (is_new) constants_.push_back(node);
    return cat("meta[relay.Constant][", entry->second, "]");
  }

  // How a user refers to `node`, which gets its line in the open block if it has none yet.
  const std::string& name_of(Expr node) {
    write_all(node);
    if (const auto named = graph_.names.find(node); named != graph_.names.end())
      return named->second;
    Text text = std::move(graph_.unnamed.extract(node).mapped());
    const std::string& name = graph_.names[node] = cat("%", temporaries_++);
    (*block_ << name << " = ").from(node->origins);
    if (node->kind == Kind::Let) {
      (*block_ << "(").add_indented(std::move(text)) << ")";
    } else {
      block_->add(std::move(text));
    }
    (*block_ << ";").end_line();
    return name;
  }

  std::vector<std::string> names_of(List<Expr> nodes) {
    return map_each(nodes, [&](Expr node) { return name_of(node); });
  }

  // For a block's result and a `let`'s value, which need a name only if they are shared.
  Text in_place(Expr node) {
    write_all(node);
    if (graph_.names.contains(node) || graph_.uses[node] > 1) return Text(name_of(node));
    return std::move(graph_.unnamed.extract(node).mapped());
  }

  bool is_written(Expr node) const {
    return graph_.names.contains(node) || graph_.unnamed.contains(node);
  }

  void write_all(Expr root) {
    if (is_written(root)) return;
    std::vector<std::pair<Expr, size_t>> path{{root, 0}};
    while (!path.empty()) {
      const Expr node = path.back().first;
      const size_t next = path.back().second++;
      if (is_dataflow(node->kind) && next < node->operands.size()) {
        if (!is_written(node->operands[next])) path.emplace_back(node->operands[next], 0);
        continue;
      }
      path.pop_back();
      if (!write_atom(node)) graph_.unnamed.emplace(node, write(node));
    }
  }

  // What prints in place wherever it is used.
  bool write_atom(Expr node) {
    switch (node->kind) {
      case Kind::Variable: new_name(node); return true;
      case Kind::Global: graph_.names[node] = cat("@", node->name); return true;
      case Kind::Constructor: graph_.names[node] = node->name; return true;
      case Kind::Constant:
        graph_.names[node] = cat(constant(node), type_comment(node));
        return true;
      default: return false;
    }
  }

  Text write(Expr node) {
    switch (node->kind) {
      case Kind::Function: return std::move(function("fn ", node) << type_comment(node));
      case Kind::Let: return let(node);
      case Kind::If: return branches(node);
      case Kind::Match: return match(node);
      default: return std::move(Text(one_line(node)).from(node->origins));
    }
  }

  std::string one_line(Expr node) {
    const bool is_call = node->kind == Kind::Call;
    const std::string operands = join(with_attribute_texts(
        names_of(is_call ? node->arguments() : node->operands), node->attributes));
    switch (node->kind) {
      case Kind::Call:
        if (node->callee()->kind == Kind::Constructor && operands.empty())
          return cat(node->callee()->name, type_comment(node));
        return cat(name_of(node->callee()), "(", operands, ")", type_comment(node));
      case Kind::Operation: return cat(node->name, "(", operands, ")", type_comment(node));
      case Kind::Tuple:
        return cat("(", operands, node->operands.size() == 1 ? ",)" : ")", type_comment(node));
      case Kind::Projection: return cat(operands, ".", node->index, type_comment(node));
      default: return cat(node->name, "(", operands, ")");
    }
  }

  Text block(Expr result) {
    Text text;
    const ScopedValue open(block_, &text);
    Text last = in_place(result);
    text.add(std::move(last));
    return text;
  }

  Text function(std::string_view keyword, Expr node) {
    Text text(cat(keyword, type_variables(node->type->variables), "("));
    const auto parameters = map_each(node->parameters(), [&](Expr each) { return declare(each); });
    text << join(with_attribute_texts(parameters, node->attributes)) << ") -> "
         << cat(node->type->parts.back()) << " {";
    text.from(node->origins).add_indented(block(node->body())) << "}";
    return text;
  }

  // What the first value needs goes before the whole `let`, into the block that is open.
  Text let(Expr node) {
    Text text;
    const ScopedValue restore(block_, block_);
    for (; node->kind == Kind::Let; node = node->body()) {
      for (size_t i = 0; i + 1 < node->operands.size(); i += 2) {
        const Expr variable = node->operands[i];
        const std::string declared = declare(variable);
        Text value = in_place(node->operands[i + 1]);
        text << "let " << declared << " = ";
        text.from(merge(variable->origins, node->operands[i + 1]->origins));
        (text.add(std::move(value)) << ";").end_line();
        block_ = &text;
      }
    }
    text.add(block(node));
    return text;
  }

  Text branches(Expr node) {
    Text text(cat("if (", name_of(node->operands[0]), ") {"));
    text.from(node->origins).add_indented(block(node->operands[1])) << "} else {";
    text.add_indented(block(node->operands[2])) << "}";
    return text;
  }

  std::string pattern(Expr node) {
    if (node->kind == Kind::Variable) return declare(node);
    if (node->kind == Kind::Wildcard) return "_";
    const bool is_tuple = node->kind == Kind::TuplePattern;
    const std::string fields = join(map_each(is_tuple ? node->operands : node->arguments(),
                                             [&](Expr field) { return pattern(field); }));
    if (is_tuple) return cat("(", fields, ")");
    return cat(node->callee()->name, fields.empty() ? "" : cat("(", fields, ")"));
  }

  Text match(Expr node) {
    Text text(cat(node->name, " (", name_of(node->operands[0]), ") {"));
    Text clauses;
    for (size_t i = 1; i < node->operands.size(); i += 2) {
      if (i > 1) clauses.end_line();
      clauses << pattern(node->operands[i]) << " => {";
      clauses.add_indented(block(node->operands[i + 1])) << "},";
    }
    text.from(node->origins).add_indented(std::move(clauses)) << "}";
    return text;
  }

  // What is known of the definition that is being printed.
  struct Graph {
    std::unordered_map<Expr, size_t> uses;
    std::unordered_map<Expr, Text> unnamed;
    std::unordered_map<Expr, std::string> names;
  };

  bool is_for_key_;
  Graph graph_;
  Text* block_ = nullptr;
  NameSupply names_;
  size_t temporaries_ = 0;
  std::vector<Expr> constants_;
  std::unordered_map<Expr, size_t> constant_numbers_;
};

}  // namespace

script::Printed print_module(const Module& module, bool show_meta) {
  Printer printer;
  Text text("#[version = \"0.0.5\"]");
  for (const DataType& definition : sorted_by_name(module.data_types))
    text.end_line().add(data_type(definition)).end_line();
  for (const auto& [name, function] : sorted_by_name(module.definitions))
    text.end_line().add(printer.outermost(cat("def @", name), function)).end_line();

  script::Printed printed = text.finish();
  if (!printed.text.ends_with('\n')) printed.text += '\n';
  const std::vector<Expr>& constants = printer.constants();
  if (constants.empty()) return printed;
  const bool has_values =
      std::ranges::none_of(constants, [](Expr constant) { return constant->data.empty(); });
  printed.text += show_meta && has_values ? cat("\n#[metadata]\n", write_metadata(constants), "\n")
                                          : cat(omitted_metadata);
  return printed;
}

std::string print_function(Expr function) {
  return Printer().outermost("fn ", function).finish().text;
}

std::string structural_key(Expr function) {
  return Printer(true).outermost("fn ", function).finish().text;
}

}  // namespace relax::relay
