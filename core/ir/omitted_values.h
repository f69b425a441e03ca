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
