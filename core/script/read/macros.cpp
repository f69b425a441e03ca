#include "core/script/read/macros.h"

#include "core/python/walk.h"

namespace relax::script {

using python::Node;

Macro::Macro(python::Function& function, const Decoration& decoration)
    : function(function), decoration(decoration) {
  const auto capture = [&](const Node* node) {
    const Value* value =
        node->kind == Node::Kind::Name ? function.closure->find(node->text) : nullptr;
    if (value && decoration.is_hygienic) captured.emplace_back(node->text, *value);
  };
  for_each_statement(function.def, [&](const python::Statement& statement) {
    for_each_expression(statement, [&](const Node* node) { for_each_node(node, capture); });
    return true;
  });
}

bool define_macro(Evaluator& evaluator, const python::Statement& def) {
  if (def.kind != python::Statement::Kind::Def || def.decorators.size() != 1) return false;
  const Node* decorator = def.decorators[0];
  const std::string_view name =
      evaluator.path_of(decorator->kind == Node::Kind::Call ? decorator->child(0) : decorator);
  if (name != "T.inline" && name != "R.macro") return false;
  evaluator.names().set(
      def.name, make_object<Macro>(evaluator.make_function(def), *decoration_of(evaluator, def)));
  return true;
}

Value expand_macro(Evaluator& evaluator, Macro& macro, const Node* call) {
  const python::Statement& def = macro.function.def;
  const bool is_for_kernels = macro.decoration.kind == Decoration::Kind::KernelMacro;
  if (!evaluator.read_macro_body || is_for_kernels != (evaluator.whole_dtype == dtypes::int32))
    fail(def.name, " can only be called in the body of ",
         is_for_kernels ? "a kernel" : "a Relax function");
  Arguments arguments = evaluator.builtin_arguments(call, def.name);
  const auto given = evaluator.scope_for_call(macro.function, arguments);
  const auto own = macro.decoration.is_hygienic
                       ? std::make_shared<ReaderScope>(evaluator, macro.function.closure)
                       : evaluator.reader_scope;
  const ScopedValue reader_scope(evaluator.reader_scope, own);
  const ScopedValue inside(evaluator.scope, own);
  const auto block = own->names.scope();
  evaluator.spend(macro.captured.size() + def.body.size());
  for (const auto& [name, value] : macro.captured) own->set(name, value);
  own->set(def.name, &macro);
  for (const python::Parameter& parameter : def.parameters)
    own->set(parameter.name, *given->find(parameter.name));
  return evaluator.read_macro_body(def.body, call);
}

}  // namespace relax::script
