#include "core/script/read/omitted_constants.h"

#include "core/ir/omitted_values.h"
#include "core/script/metadata.h"
#include "core/support/limits.h"

namespace relax::script {
namespace {

using python::Node;
using Kind = Node::Kind;

class TypeFinder {
 public:
  explicit TypeFinder(Evaluator& evaluator) : evaluator_(evaluator) {}

  void visit(const python::Statement& statement) {
    const bool is_bound = statement.kind == python::Statement::Kind::Assign &&
                          statement.annotation && is_all_constants(statement.value);
    if (is_bound) {
      const auto names = evaluator_.names.scope();
      const auto sizes = evaluator_.size_vars.scope();
      visit(statement.value, evaluator_.evaluate(statement.annotation).to_sinfo());
    } else {
      visit(statement.value, nullptr);
    }
    for (const python::Statements body : {statement.body, statement.otherwise}) {
      for (const python::Statement* inner : body) visit(*inner);
    }
  }

  std::vector<StructInfo> types;  // By the constant's number; null where nothing tells.

 private:
  static bool is_constant(const Node* node) {
    if (node->kind != Kind::Subscript || node->child(0)->kind != Kind::Subscript) return false;
    const Node* table = node->child(0);
    return table->child(0)->text == "metadata" && node->child(1)->kind == Kind::Number &&
           our_spelling({}, table->child(1)->text) == constant_table;
  }

  // Whether `node` is a constant, or a tuple of nothing else.
  static bool is_all_constants(const Node* node) {
    return is_constant(node) ||
           (node->kind == Kind::Tuple && std::ranges::all_of(node->children, is_all_constants));
  }

  // Of `cls.f`; null for anything else.
  StructInfo signature_of(const Node* node) const {
    if (node->kind != Kind::Attribute || node->child(0)->kind != Kind::Name ||
        node->child(0)->text == "R")
      return nullptr;
    const Expr function = evaluator_.builder.module().find(node->text);
    return function ? function->sinfo : nullptr;
  }

  // The fields of `expected` are those of a tuple, or a function's parameters.
  void visit_each(python::Nodes nodes, StructInfo expected) {
    for (size_t i = 0; i < nodes.size(); ++i)
      visit(nodes[i], expected && i < expected->fields.size() ? expected->fields[i] : nullptr);
  }

  void visit(const Node* node, StructInfo expected) {
    if (!node) return;
    if (is_constant(node)) return note(node, expected);
    const python::Nodes parts = node->children;
    if (node->kind != Kind::Call)
      return visit_each(parts, node->kind == Kind::Tuple ? expected : nullptr);
    // R.call_tir and its kin take a kernel, and then its arguments as a tuple.
    if (const StructInfo kernel = parts.size() > 2 ? signature_of(parts[1]) : nullptr;
        kernel && parts[2]->kind == Kind::Tuple && parts[0]->text.starts_with("call_tir")) {
      return visit_each(parts[2]->children, kernel);
    }
    visit_each(parts.slice(1, parts.size()), signature_of(parts[0]));
  }

  void note(const Node* node, StructInfo expected) {
    const int64_t number = evaluator_.evaluate(node->child(1)).to_int();
    if (number >= limits::tree_nodes / 4)
      fail_at(node->range, "this is past the limit of ", limits::tree_nodes / 4, " constants");
    if (number >= std::ssize(types)) types.resize(number + 1);
    StructInfo& type = types[number];
    if (!expected || !expected->is_tensor() || (type && type->dims)) return;
    const bool is_static = expected->dims && as_ints(*expected->dims);
    type = is_static ? tensor_sinfo(*expected->dims, expected->dtype)
                     : tensor_sinfo_of_rank(expected->ndim, expected->dtype);
  }

  Evaluator& evaluator_;
};

}  // namespace

void define_omitted_constants(Evaluator& evaluator,
                              const std::vector<const python::Statement*>& functions) {
  TypeFinder finder(evaluator);
  for (const python::Statement* function : functions) finder.visit(*function);
  if (finder.types.empty()) return;
  const StructInfo any_tensor = tensor_sinfo_of_rank(unknown_rank, dtypes::unknown);
  const Items constants{map_each(finder.types, [&](StructInfo type) {
    return Value(Expr{omitted_constant(type ? type : any_tensor)});
  })};
  evaluator.names.set("metadata", Dict{{Name(constant_table)}, {constants}});
}

}  // namespace relax::script
