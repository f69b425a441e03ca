// Symbolic sizes: how they are declared, and the shapes and index maps that are written in them.

#include "core/ir/spelling.h"
#include "core/script/read/evaluator.h"

namespace relax::script {
namespace {

using python::Node;
using Kind = Node::Kind;

python::Nodes spread(const Node* node) {
  return node->kind == Kind::Tuple ? node->children : python::Nodes{node};
}

}  // namespace

bool Evaluator::declare_type_vars(const python::Statement& statement) {
  const Node* target = statement.target;
  if (statement.kind == python::Statement::Kind::Def && target) {
    for (const Node* name : spread(target)) {
      const bool has_bound = name->kind == Kind::Keyword;  // As in `def f[n: T.int32]`.
      if (name->kind != Kind::Name && !has_bound)
        fail_at(name->range, "expected the name of a size");
      type_vars_[name->text] =
          scalar_var(name->text, has_bound ? evaluate(name->child(0)).to_dtype() : dtypes::int64);
    }
    return true;
  }
  if (statement.kind != python::Statement::Kind::Assign) return false;
  const python::Nodes values = spread(statement.value);
  const auto declares = [&](const Node* value) {
    return calls(value, "TypeVar") || calls(value, "T.dynamic");
  };
  if (values.empty() || !std::ranges::all_of(values, declares)) return false;
  const python::Nodes targets = spread(target);
  for (size_t i = 0; i < targets.size(); ++i) {
    if (targets[i]->kind != Kind::Name || targets.size() != values.size())
      fail_at(targets[i]->range, "expected the name of a size");
    Scalar& model = type_vars_[targets[i]->text] = scalar_var(targets[i]->text);
    if (calls(values[i], "TypeVar")) continue;
    Arguments arguments = arguments_of(values[i], "T.dynamic");
    const Name name = arguments.required("name").to_string();
    model = scalar_var(name, arguments.get("dtype", "int64").to_dtype());
    arguments.finish();
  }
  return true;
}

bool Evaluator::declare_sizes(const python::Statement& statement, bool are_local) {
  if (statement.kind == python::Statement::Kind::Assign && declare_type_vars(statement))
    return true;
  if (statement.kind != python::Statement::Kind::Assign || statement.annotation ||
      !statement.name.empty())
    return false;
  const python::Nodes values = spread(statement.value);
  const auto is_declaration = [&](const Node* node) {
    if (calls(node, "T.var")) return true;
    if (node->kind != Kind::Call ||
        (node->children.size() > 1 && node->child(1)->kind != Kind::Keyword))
      return false;
    const std::string callee = callee_of(node);
    return callee.starts_with("T.") && DType::parse(std::string_view(callee).substr(2));
  };
  if (values.empty() || !std::ranges::all_of(values, is_declaration)) return false;
  const auto variables = map_each(values, [&](const Node* node) { return evaluate(node); });
  const Value all = statement.value->kind == Kind::Tuple ? Value(Items{variables}) : variables[0];
  assign(statement.target, all, [&](std::string_view name, const Value& value) -> Value {
    ScalarNode var = *value.to_scalar();
    var.name = name;
    if (are_local) return make_scalar(var);
    if (const Scalar* known = size_vars.find(name)) {
      if ((*known)->dtype == var.dtype) return *known;
      fail_at(statement.range, name, " is already declared as ", (*known)->dtype);
    }
    size_vars.set(name, make_scalar(var));
    return *size_vars.find(name);
  });
  return true;
}

Scalar Evaluator::to_size(const Value& value, DType dtype) {
  const auto* text = value.as<Name>();
  if (!text) return value.to_scalar(dtype);
  const ScopedValue quoted(quoted_size_dtype_, dtype);
  try {
    return evaluate(python::parse_expression(*text, {})).to_scalar(dtype);
  } catch (const Diagnostic& error) {
    fail_at(value.range, "in the size ", string_literal(*text), ": ", error.message);
  }
}

Scalars Evaluator::to_shape(const Value& value) {
  if (!value.as<Items>()) value.fail_expecting("a shape such as (2, 3), or (4,) for one axis");
  return map_each(value.to_items(), [&](const Value& item) {
    const Scalar size = to_size(item);
    if (!size->dtype.is_integer()) item.fail_expecting("an integer size");
    return size;
  });
}

IndexMap Evaluator::to_index_map(const Value& value, List<DType> dtypes) {
  if (const auto* map = value.as<IndexMap>()) return *map;
  if (!value.as<Lambda>()) value.fail_expecting("an index map such as lambda i, j: (j, i)");
  const python::Nodes parts = value.as<Lambda>()->node->children;
  if (in_lambda_) unsupported_at(value.range, "an index map inside another is not supported");
  const ScopedValue inside(in_lambda_, true);
  const auto scope = names.scope();
  size_t count = 0;
  const Scalars inputs = map_each(parts.slice(0, parts.size() - 1), [&](const Node* parameter) {
    const Scalar var = scalar_var(parameter->text, dtypes[count++ % dtypes.size()]);
    names.set(parameter->text, var);
    return var;
  });
  return {inputs, evaluate(parts.back()).to_scalars(dtypes::int64)};
}

}  // namespace relax::script
