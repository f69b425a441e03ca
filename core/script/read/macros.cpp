#include "core/script/read/macros.h"

namespace relax::script {
namespace {

using python::Node;

void capture(const Evaluator& evaluator, const Node* node, Macro& macro) {
  if (!node) return;
  const Value* value = node->kind == Node::Kind::Name ? evaluator.names.find(node->text) : nullptr;
  if (value) macro.captured.emplace_back(node->text, *value);
  for (const Node* child : node->children) capture(evaluator, child, macro);
}

void capture(const Evaluator& evaluator, const python::Statement& statement, Macro& macro) {
  for (const Node* node : {statement.target, statement.annotation, statement.value})
    capture(evaluator, node, macro);
  for (const python::Parameter& parameter : statement.parameters)
    capture(evaluator, parameter.fallback, macro);
  for (const python::Statements body : {statement.body, statement.otherwise}) {
    for (const python::Statement* inner : body) capture(evaluator, *inner, macro);
  }
}

}  // namespace

bool define_macro(Evaluator& evaluator, const python::Statement& def) {
  if (def.kind != python::Statement::Kind::Def || def.decorators.size() != 1) return false;
  const Node* decorator = def.decorators[0];
  const std::string name =
      evaluator.path_of(decorator->kind == Node::Kind::Call ? decorator->child(0) : decorator);
  if (name != "T.inline" && name != "T.macro" && name != "R.macro") return false;
  Macro macro;
  macro.def = &def;
  macro.is_for_kernels = name != "R.macro";
  Arguments arguments = evaluator.arguments_of(decorator, name);
  macro.is_hygienic = arguments.get("hygienic", true).to_bool();
  arguments.finish();
  if (macro.is_hygienic) capture(evaluator, def, macro);
  evaluator.names.set(
      def.name, evaluator.macros.emplace_back(std::make_unique<Macro>(std::move(macro))).get());
  return true;
}

Value expand_macro(Evaluator& evaluator, const Macro& macro, const Node* call) {
  const python::Statement& def = *macro.def;
  if (!evaluator.read_macro_body ||
      macro.is_for_kernels != (evaluator.whole_dtype == dtypes::int32))
    fail(def.name, " can only be called in the body of ",
         macro.is_for_kernels ? "a kernel" : "a Relax function");
  Arguments arguments = evaluator.arguments_of(call, def.name);
  const auto deeper = evaluator.expanding();
  std::optional<ScopedValue<decltype(evaluator.names)>> hidden;
  if (macro.is_hygienic) hidden.emplace(evaluator.names, decltype(evaluator.names)());
  const auto scope = evaluator.names.scope();
  for (const auto& [name, value] : macro.captured) evaluator.names.set(name, value);
  evaluator.names.set(def.name, static_cast<const Object*>(&macro));
  for (const python::Parameter& parameter : def.parameters) {
    const std::optional<Value> given =
        parameter.fallback ? arguments.given(parameter.name) : arguments.required(parameter.name);
    evaluator.names.set(parameter.name, given ? *given : evaluator.evaluate(parameter.fallback));
  }
  arguments.finish();
  return evaluator.read_macro_body(def.body, call);
}

}  // namespace relax::script
