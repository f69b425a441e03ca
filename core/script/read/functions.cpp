#include "core/script/read/functions.h"

namespace relax::script {

std::optional<Decoration> decoration_of(Evaluator& evaluator, const python::Statement& def) {
  if (def.decorators.empty()) return std::nullopt;
  const python::Node* decorator = def.decorators.back();
  const bool is_call = decorator->kind == python::Node::Kind::Call;
  const python::Node* path = is_call ? decorator->child(0) : decorator;
  const std::string name = evaluator.path_of(path);
  if (def.decorators.size() > 1 || (name != "R.function" && name != "T.prim_func")) {
    unsupported_at(def.decorators[0]->range,
                   "this decorator is not supported; a function has @R.function or @T.prim_func");
  }
  for (const python::Parameter& parameter : def.parameters) {
    if (parameter.fallback)
      unsupported_at(parameter.fallback->range, "default values of parameters are not supported");
  }
  Arguments arguments = evaluator.arguments_of(decorator, name);
  Decoration decoration{.is_kernel = name == "T.prim_func"};
  if (!decoration.is_kernel) decoration.is_pure = arguments.get("pure", true).to_bool();
  decoration.is_private = arguments.get("private", false).to_bool();
  decoration.check_well_formed = arguments.get("check_well_formed", true).to_bool();
  if (decoration.is_kernel) {
    const bool has_blocks =
        evaluator.dialect < since::mutable_scalars || path->child(0)->text == s_tir_namespace;
    decoration.is_s_tir = arguments.get("s_tir", has_blocks).to_bool();
  }
  arguments.finish();
  return decoration;
}

void read_func_attr(Arguments& arguments, Attrs& attrs) {
  std::vector<NamedAttr> all = attrs.to_vector();
  for (const NamedAttr& entry : arguments.required("attrs").to_attrs()) {
    if (attrs.has(entry.name)) fail("the attribute ", entry.name, " is set twice");
    all.push_back(entry);
  }
  attrs = all;
}

Attrs with_linkage(Attrs attrs, const python::Statement& def, const Decoration& decoration) {
  if (!attrs.has("global_symbol"))
    return decoration.is_private ? attrs : attrs.with("global_symbol", Name(def.name));
  if (decoration.is_private) fail_at(def.range, "a private function cannot have a global_symbol");
  return attrs;
}

}  // namespace relax::script
