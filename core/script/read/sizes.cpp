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

// Inside quotes, each name but those of TVMScript's modules is a size.
class QuotedScope : public python::Scope {
 public:
  QuotedScope(Evaluator& evaluator, DType dtype)
      : Scope(evaluator.scope), evaluator_(evaluator), dtype_(dtype) {}
  void set(std::string_view name, const Value& /*value*/) override {
    fail("a size cannot assign to ", name);
  }
  bool is_symbolic() const override { return true; }

  const Value* find(std::string_view name) override {
    const Value* value = outer->find(name);
    if ((value && value->as<python::Path>()) || name == "True" || name == "False") return value;
    if (!evaluator_.size_vars.contains(name)) {
      const Scalar var = scalar_var(name, dtype_);
      evaluator_.size_vars.set(var->name, var);
      if (evaluator_.reader_scope && !evaluator_.names().contains(name))
        evaluator_.names().set(var->name, var);
    }
    size_ = *evaluator_.size_vars.find(name);
    return &size_;
  }

 private:
  Evaluator& evaluator_;
  DType dtype_;
  Value size_;
};

}  // namespace

void Evaluator::declare_type_vars(const python::Statement& def) {
  for (const Node* name : def.target ? spread(def.target) : python::Nodes()) {
    const bool has_bound = name->kind == Kind::Keyword;  // As in `def f[n: T.int32]`.
    if (name->kind != Kind::Name && !has_bound) fail_at(name->range, "expected the name of a size");
    const DType dtype = has_bound ? evaluate(name->child(0)).to<DType>() : dtypes::int64;
    names().set(name->text, SizeModel{scalar_var(name->text, dtype)});
  }
}

bool Evaluator::declare_sizes(const python::Statement& statement, bool are_local) {
  if (statement.kind != python::Statement::Kind::Assign || statement.annotation ||
      !statement.name.empty())
    return false;
  const python::Nodes values = spread(statement.value);
  const auto is_declaration = [&](const Node* node) {
    if (node->kind != Kind::Call) return false;
    const std::string_view word = node->child(0)->text;
    if (word == "var" || word == "dynamic") return callee_of(node).starts_with("T.");
    if (node->children.size() > 1 && node->child(1)->kind != Kind::Keyword) return false;
    const std::string_view callee = callee_of(node);
    return callee.starts_with("T.") && DType::parse(callee.substr(2));
  };
  if (values.empty() || !std::ranges::all_of(values, is_declaration)) return false;
  const auto variables = map_each(values, [&](const Node* node) { return evaluate(node); });
  const Value all = statement.value->kind == Kind::Tuple ? Value::tuple(variables) : variables[0];
  define_names(statement.target, all, [&](std::string_view name, const Value& value) -> Value {
    if (value.as<SizeModel>()) return value;
    ScalarNode var = *value.to<Scalar>();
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
  if (!value.is_string()) return value.to<Scalar>(dtype);
  const ScopedValue quoted(scope, std::make_shared<QuotedScope>(*this, dtype));
  const ScopedValue here(place, place);
  try {
    return evaluate(python::parse_expression(value.to_text(), {})).to<Scalar>(dtype);
  } catch (const Diagnostic& error) {
    fail_at(value.range, "in the size ", string_literal(value.to_text()), ": ", error.message);
  }
}

Scalars Evaluator::to_shape(const Value& value) {
  if (const auto* shape = node_in<ShapeExpr>(value)) return shape->dims;
  if (!has_items(value)) value.fail_expecting("a shape such as (2, 3), or (4,) for one axis");
  return Scalars::of_each(value.to_items(), [&](const Value& item) {
    const Scalar size = to_size(item);
    if (!size->dtype.is_integer()) item.fail_expecting("an integer size");
    return size;
  });
}

IndexMap Evaluator::to_index_map(const Value& value, List<DType> dtypes) {
  if (const auto* map = value.as<IndexMap>()) return *map;
  const auto& function = value.expect<python::Function>("an index map such as lambda i, j: (j, i)");
  std::vector<Scalar> inputs;
  for (const python::Parameter& parameter : function.def.parameters) {
    if (parameter.form != python::Parameter::Form::Plain)
      fail_at(parameter.range, "an index map must name each of its indices");
    inputs.push_back(scalar_var(parameter.name, dtypes[inputs.size() % dtypes.size()]));
  }
  return {inputs, call(value, {inputs.begin(), inputs.end()}).to<Scalars>(dtypes::int64)};
}

}  // namespace relax::script
