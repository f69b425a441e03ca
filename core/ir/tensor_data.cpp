#include "core/ir/tensor_data.h"

#include <bit>
#include <cstring>

#include "core/ir/numbers.h"
#include "core/ir/omitted_values.h"
#include "core/ir/scalar_ops.h"

namespace relax {

static_assert(std::endian::native == std::endian::little);

TensorData TensorData::of(DType dtype, List<int64_t> shape, const std::vector<Scalar>& elements) {
  std::vector<std::byte> bytes(elements.size() * dtype.bytes());
  for (size_t i = 0; i < elements.size(); ++i) {
    const Scalar value = cast(elements[i], dtype);
    const uint64_t bits = dtype.is_float() ? float_to_bits(dtype, value->float_value)
                                           : static_cast<uint64_t>(value->int_value);
    std::memcpy(&bytes[i * dtype.bytes()], &bits, dtype.bytes());
  }
  return {dtype, shape, bytes};
}

Scalar TensorData::element(size_t index) const {
  uint64_t bits = 0;
  std::memcpy(&bits, &known_values(*this).bytes[index * dtype.bytes()], dtype.bytes());
  if (dtype.is_float()) return float_imm(float_from_bits(dtype, bits), dtype);
  return int_imm(wrap_to(dtype, static_cast<int64_t>(bits)), dtype);
}

}  // namespace relax
