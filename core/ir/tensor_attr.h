// A tensor as the value of an attribute, which is how a module keeps the constants of its back ends.
#pragma once

#include "core/ir/attrs.h"
#include "core/ir/tensor_data.h"

namespace relax {

inline constexpr std::string_view tensor_constructor = "ffi.Tensor";

inline OpaqueAttr tensor_attr(const TensorData& tensor) {
  const Name bytes =
      std::string_view(reinterpret_cast<const char*>(tensor.bytes.begin()), tensor.bytes.size());
  return {tensor_constructor, {tensor.dtype, tensor.shape.to_vector(), bytes}};
}

inline std::optional<TensorData> as_tensor(const Attr& attr) {
  const auto* record = attr.as<OpaqueAttr>();
  if (!record || record->constructor != tensor_constructor) return std::nullopt;
  const Name bytes = record->arguments[2].to_string();
  return TensorData{record->arguments[0].to_dtype(),
                    record->arguments[1].to_ints(),
                    {reinterpret_cast<const std::byte*>(bytes.data()), bytes.size()}};
}

}  // namespace relax
