#include "core/ir/element_bits.h"

#include <bit>
#include <cstring>

#include "core/ir/numbers.h"
#include "core/support/diagnostic.h"

namespace relax {
namespace {

static_assert(std::endian::native == std::endian::little);

size_t bytes_in_word(DType dtype) {
  if (dtype.lanes != 1 || dtype.bytes() > sizeof(uint64_t))
    unsupported("values of ", dtype, " are not supported");
  return dtype.bytes();
}

}  // namespace

uint64_t load_bits(DType dtype, const std::byte* bytes) {
  uint64_t bits = 0;
  std::memcpy(&bits, bytes, bytes_in_word(dtype));
  return bits;
}

Element load_element(DType dtype, const std::byte* bytes) {
  const uint64_t bits = load_bits(dtype, bytes);
  if (dtype.is_float()) return {.real = float_from_bits(dtype, bits)};
  return {wrap_to(dtype, static_cast<int64_t>(bits))};
}

void store_element(DType dtype, std::byte* bytes, Element element) {
  const size_t size = bytes_in_word(dtype);
  const uint64_t bits = dtype.is_float() ? float_to_bits(dtype, element.real)
                                         : static_cast<uint64_t>(element.integer);
  std::memcpy(bytes, &bits, size);
}

}  // namespace relax
