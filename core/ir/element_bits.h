// One element of a tensor, between its bytes and a number. What a word cannot hold is refused.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/ir/dtype.h"

namespace relax {

// A float dtype uses `real`, and any other `integer`.
struct Element {
  int64_t integer = 0;
  double real = 0;
};

Element load_element(DType dtype, const std::byte* bytes);
void store_element(DType dtype, std::byte* bytes, Element element);

uint64_t load_bits(DType dtype, const std::byte* bytes);

}  // namespace relax
