// One element of a tensor, between its bytes and a word. What a word cannot hold is refused.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/ir/dtype.h"

namespace relax {

uint64_t load_bits(DType dtype, const std::byte* element);
void store_bits(DType dtype, std::byte* element, uint64_t bits);

}  // namespace relax
