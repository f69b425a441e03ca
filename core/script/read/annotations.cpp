#include "core/script/read/annotations.h"

namespace relax::script {

StructInfo Annotations::type_of(const python::Node* annotation) {
  if (!annotation->is_repeat()) return evaluator_.evaluate(annotation).to<StructInfo>();
  const auto* key = annotation->children.begin();
  const Known* earlier = known_.find(key);
  const auto holds = [&](const Mention& mention) { return still_holds(mention); };
  if (earlier && std::ranges::all_of(earlier->mentions, holds)) return earlier->type;

  const auto* type = evaluator_.evaluate(annotation).to<StructInfo>();
  Known known{type};
  if (!type->has_shape_vars && find_mentions(annotation, known.mentions))
    known_[key] = std::move(known);
  return type;
}

bool Annotations::find_mentions(const python::Node* node, std::vector<Mention>& mentions) const {
  if (!node) return true;
  if (node->kind == python::Node::Kind::Name) {
    const Value* value = evaluator_.scope->find(node->text);
    if (value && !value->as<Scalar>()) return value->as<python::Path>() != nullptr;
    mentions.push_back({node->text, value ? *value->as<Scalar>() : Scalar()});
  }
  return std::ranges::all_of(
      node->children, [&](const python::Node* child) { return find_mentions(child, mentions); });
}

bool Annotations::still_holds(const Mention& mention) const {
  const Value* value = evaluator_.scope->find(mention.name);
  if (!value) return !mention.size;
  return value->as<Scalar>() && *value->as<Scalar>() == mention.size;
}

}  // namespace relax::script
