#include "core/ir/element_bits.h"

#include <bit>
#include <cstring>

#include "core/support/diagnostic.h"

namespace relax {
namespace {

static_assert(std::endian::native == std::endian::little);

size_t bytes_in_word(DType dtype) {
  if (dtype.lanes != 1 || dtype.bytes() > sizeof(uint64_t))
    fail("values of ", dtype, " are not supported");
  return dtype.bytes();
}

}  // namespace

uint64_t load_bits(DType dtype, const std::byte* element) {
  uint64_t bits = 0;
  std::memcpy(&bits, element, bytes_in_word(dtype));
  return bits;
}

void store_bits(DType dtype, std::byte* element, uint64_t bits) {
  std::memcpy(element, &bits, bytes_in_word(dtype));
}

}  // namespace relax
