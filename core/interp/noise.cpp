#include "core/interp/noise.h"

#include <cmath>

#include "core/interp/comparison.h"
#include "core/ir/element_bits.h"
#include "core/ir/numbers.h"

namespace relax::interp {

TensorData Noise::disturb(const TensorData& tensor) const {
  const DType dtype = tensor.dtype;
  if (amplitude == 0 || !dtype.is_float()) return tensor;
  const double error = amplitude * std::max(tolerance_of(dtype), least_tolerance);
  std::vector<std::byte> bytes = tensor.bytes.to_vector();
  for (size_t at = 0; at < bytes.size(); at += dtype.bytes()) {
    const double value = load_element(dtype, &bytes[at]).real;
    if (value == std::trunc(value)) continue;
    const bool goes_up = (load_bits(dtype, &bytes[at]) * pattern) >> 63U != 0;
    store_element(dtype, &bytes[at], {.real = value * (goes_up ? 1 + error : 1 - error)});
  }
  return {dtype, tensor.shape, bytes};
}

Array Noise::new_array(DType dtype, const Shape& shape, Budget& budget) const {
  Array array = Array::zeros(dtype, shape, budget);
  // As floats, these bytes are large and finite, with either sign.
  if (amplitude != 0)
    std::ranges::fill(array.storage->bytes, amplitude > 0 ? std::byte{0x55} : std::byte{0xd5});
  return array;
}

}  // namespace relax::interp
