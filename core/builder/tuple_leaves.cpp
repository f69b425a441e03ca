#include "core/builder/tuple_leaves.h"

namespace relax {
namespace {

Expr rewrite_under(FieldPath& path, Expr value, StructInfo type,
                   FunctionRef<Expr(Expr, StructInfo, const FieldPath&)> change) {
  if (!type->is_tuple()) return change(value, type, path);
  std::vector<Expr> fields;
  bool is_changed = false;
  for (size_t i = 0; i < type->fields.size(); ++i) {
    const Expr field = field_at(value, i);
    path.push_back(i);
    fields.push_back(rewrite_under(path, field, type->fields[i], change));
    path.pop_back();
    is_changed = is_changed || fields.back() != field;
  }
  return is_changed ? tuple_expr(fields) : value;
}

}  // namespace

Expr field_at(Expr tuple, size_t index) {
  const auto* written_out = tuple->as<Tuple>();
  return written_out ? written_out->fields[index] : tuple_item(tuple, index);
}

Expr rewrite_leaves(Expr value, StructInfo type,
                    FunctionRef<Expr(Expr, StructInfo, const FieldPath&)> change) {
  FieldPath path;
  return rewrite_under(path, value, type, change);
}

}  // namespace relax
