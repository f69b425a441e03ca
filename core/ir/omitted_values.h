// A module that was printed without its metadata has constants whose values are not known.
#pragma once

#include "core/ir/expr.h"

namespace relax {

// Of `type`, a tensor's, which may say as little as R.Tensor.
inline const Constant* omitted_constant(StructInfo type) {
  if (type->dtype.is_handle())
    unsupported("a constant of dtype ", type->dtype, " is not supported");
  const auto shape = type->dims ? as_ints(*type->dims) : std::nullopt;
  return make(Constant{type,
                       {type->dtype.is_void() ? dtypes::uint8 : type->dtype,
                        shape.value_or(std::vector<int64_t>{-1}),
                        {}}});
}

inline bool is_omitted(const TensorData& data) {
  return data.bytes.empty() && !contains(data.shape, 0);
}

// The value of a constant of rank 0, where that is known. Null for anything else.
inline Scalar known_scalar(Expr expr) {
  const auto* constant = expr->as<Constant>();
  return constant && constant->data.shape.empty() && !is_omitted(constant->data)
             ? constant->data.element(0)
             : Scalar();
}

// Whether an operand is a constant without a shape, so that only its annotation knows the call's.
inline bool has_shapeless_constant(Exprs operands) {
  return std::ranges::any_of(operands, [](Expr operand) {
    if (const auto* tuple = operand->as<Tuple>()) return has_shapeless_constant(tuple->fields);
    return operand->as<Constant>() && !operand->sinfo->dims;
  });
}

// `data`, for what reads its values.
inline TensorData known_values(const TensorData& data) {
  if (is_omitted(data)) {
    fail(
        "the values of a constant are not known, since it is random or the module's metadata is "
        "omitted; print the module from TVM with mod.script(show_meta=True)");
  }
  return data;
}

}  // namespace relax
