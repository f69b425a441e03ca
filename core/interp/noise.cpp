#include "core/interp/noise.h"

#include <cmath>

#include "core/interp/comparison.h"
#include "core/ir/element_bits.h"
#include "core/ir/numbers.h"

namespace relax::interp {

double terms_per_sum(std::vector<double> sizes) {
  if (sizes.empty()) return 1;
  const double results = std::max(sizes.back(), 1.0);
  sizes.back() = 1;
  sizes.push_back(1);
  std::ranges::sort(sizes, std::greater());
  // For a reduction, and for a product of matrices.
  return std::max(sizes[0] / results, std::sqrt(sizes[0] * sizes[1] / results));
}

TensorData Noise::disturb(const TensorData& tensor, double terms) const {
  const DType dtype = tensor.dtype;
  if (direction == 0 || !dtype.is_float()) return tensor;
  const Precision precision =
      std::max(precision_of(dtype), precision_of(finest),
               [](const Precision& a, const Precision& b) { return a.roundoff < b.roundoff; });
  // The error of a sum grows with the root of its length.
  const double error =
      direction * std::clamp(precision.roundoff * std::sqrt(terms), precision.noise, 0.25);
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
  if (leaves_rubbish)
    std::ranges::fill(array.storage->bytes, direction > 0 ? std::byte{0x55} : std::byte{0xd5});
  return array;
}

}  // namespace relax::interp
