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
    store_element(dtype, &bytes[i * dtype.bytes()], {value->int_value, value->float_value});
  }
  return {dtype, shape, bytes};
}

Scalar TensorData::element(size_t index) const {
  const Element value = load_element(dtype, &known_values(*this).bytes[index * dtype.bytes()]);
  return dtype.is_float() ? float_imm(value.real, dtype) : int_imm(value.integer, dtype);
}

}  // namespace relax
