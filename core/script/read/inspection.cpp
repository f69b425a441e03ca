#include "core/script/read/inspection.h"

#include "core/ops/registry.h"

namespace relax::script {
namespace {

using Kind = python::Node::Kind;

// How the operator's name ends; empty for none.
std::string_view property_of(const python::Node* node) {
  const python::Node* owner = node->child(0);
  const std::string_view through = owner->kind == Kind::Attribute ? owner->text : Name();
  if (node->kind == Kind::Subscript) {
    if (through == "shape") return "shape_i";
    return through == "strides" ? "stride_i" : "";
  }
  const std::string_view member = node->text;
  if (through == "dtype") {
    if (member == "type_code") return "dtype_code";
    if (member == "bits") return "dtype_bits";
    return member == "lanes" ? "dtype_lanes" : "";
  }
  const bool is_direct = member == "ndim" || member == "byte_offset" || member == "elem_offset";
  return is_direct && through.empty() ? member : "";
}

}  // namespace

Expr read_inspection(Evaluator& evaluator, const python::Node* node) {
  const std::string_view property = property_of(node);
  if (property.empty()) return nullptr;
  const python::Node* subject = node->child(0);
  if (subject->kind == Kind::Attribute) subject = subject->child(0);
  if (subject->kind != Kind::Name) return nullptr;
  const Value owner = evaluator.evaluate(subject);
  const Expr tensor = owner.as<Expr>() ? *owner.as<Expr>() : nullptr;
  if (!tensor || !tensor->sinfo || !tensor->sinfo->is_tensor()) return nullptr;

  std::vector<Expr> args{tensor};
  if (node->kind == Kind::Subscript) args.push_back(evaluator.evaluate(node->child(1)).to_expr());
  const Expr call =
      evaluator.builder.normalize(call_op(op_named(cat("inspect.tensor_", property)), args));
  return call->sinfo->value ? prim_value(call->sinfo->value) : call;
}

}  // namespace relax::script
