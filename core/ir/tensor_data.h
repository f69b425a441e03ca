#pragma once

#include <cstddef>
#include <cstdint>

#include "core/ir/scalar.h"

namespace relax {

// The values of a constant: row-major, little-endian, whole bytes to an element.
struct TensorData {
  DType dtype;
  List<int64_t> shape;
  List<std::byte> bytes;

  // From literals, each converted to `dtype`.
  static TensorData of(DType dtype, List<int64_t> shape, const std::vector<Scalar>& elements);

  size_t size() const { return bytes.size() / dtype.bytes(); }
  // As a literal.
  Scalar element(size_t index) const;
};

}  // namespace relax
