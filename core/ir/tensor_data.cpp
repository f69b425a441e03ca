#include "core/ir/tensor_data.h"

#include "core/ir/element_bits.h"
#include "core/ir/numbers.h"
#include "core/ir/omitted_values.h"
#include "core/ir/scalar_ops.h"

namespace relax {

TensorData TensorData::of(DType dtype, List<int64_t> shape, const std::vector<Scalar>& elements) {
  std::vector<std::byte> bytes(elements.size() * dtype.bytes());
  for (size_t i = 0; i < elements.size(); ++i) {
    const Scalar value = cast(elements[i], dtype);
    const uint64_t bits = dtype.is_float() ? float_to_bits(dtype, value->float_value)
                                           : static_cast<uint64_t>(value->int_value);
    store_bits(dtype, &bytes[i * dtype.bytes()], bits);
  }
  return {dtype, shape, bytes};
}

Scalar TensorData::element(size_t index) const {
  const uint64_t bits = load_bits(dtype, &known_values(*this).bytes[index * dtype.bytes()]);
  if (dtype.is_float()) return float_imm(float_from_bits(dtype, bits), dtype);
  return int_imm(wrap_to(dtype, static_cast<int64_t>(bits)), dtype);
}

}  // namespace relax
