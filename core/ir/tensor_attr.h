// A tensor's values as an attribute, such as those that RunCodegen leaves on a module.
#pragma once

#include "core/ir/attrs.h"
#include "core/ir/tensor_data.h"

namespace relax {

inline constexpr std::string_view tensor_constructor = "ffi.Tensor";

inline OpaqueAttr tensor_attr(const TensorData& data) {
  const std::string_view bytes(reinterpret_cast<const char*>(data.bytes.begin()),
                               data.bytes.size());
  return {tensor_constructor, {data.dtype, data.shape.to_vector(), Name(bytes)}};
}

inline TensorData tensor_in(const OpaqueAttr& attr) {
  const std::string_view bytes = attr.arguments[2].to_string();
  return {attr.arguments[0].to_dtype(),
          attr.arguments[1].to_ints(),
          {reinterpret_cast<const std::byte*>(bytes.data()), bytes.size()}};
}

}  // namespace relax
