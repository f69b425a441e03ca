#include "core/ir/numbers.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace relax {
namespace {

// A float narrower than 32 bits, which C++20 has no type for.
struct Format {
  int fraction_bits;
  int exponent_bias;
  uint64_t largest_code;  // Of a finite value. Codes above it are infinity or NaN.
  bool has_infinity;
};

Format format_of(DType dtype) {
  switch (dtype.code) {
    case DType::Code::BFloat: return {7, 127, 0x7f7f, true};
    case DType::Code::Float8E4M3: return {3, 7, 0x7e, false};
    case DType::Code::Float8E5M2: return {2, 15, 0x7b, true};
    case DType::Code::Float4E2M1: return {1, 1, 0x7, false};
    default: return {10, 15, 0x7bff, true};
  }
}

uint64_t sign_bit(DType dtype) { return uint64_t{1} << (dtype.bits - 1); }

}  // namespace

int64_t wrap_to(DType dtype, int64_t value) {
  if (dtype.is_bool()) return value != 0 ? 1 : 0;
  if (dtype.bits == 0 || dtype.bits >= 64) return value;
  const int spare = 64 - dtype.bits;
  const uint64_t shifted = static_cast<uint64_t>(value) << spare;
  return dtype.is_int() ? static_cast<int64_t>(shifted) >> spare
                        : static_cast<int64_t>(shifted >> spare);
}

int64_t truncate_to_int(double value) {
  if (std::isnan(value)) return 0;
  if (value >= 0x1p63) return std::numeric_limits<int64_t>::max();
  return static_cast<int64_t>(std::max(value, -0x1p63));
}

double round_to(DType dtype, double value) {
  if (dtype.bits == 64) return value;
  if (dtype.bits == 32) return static_cast<float>(value);
  return float_from_bits(dtype, float_to_bits(dtype, value));
}

double largest_float(DType dtype) {
  if (dtype.bits == 64) return std::numeric_limits<double>::max();
  if (dtype.bits == 32) return std::numeric_limits<float>::max();
  return float_from_bits(dtype, format_of(dtype).largest_code);
}

uint64_t float_to_bits(DType dtype, double value) {
  if (dtype.bits == 64) return std::bit_cast<uint64_t>(value);
  if (dtype.bits == 32) return std::bit_cast<uint32_t>(static_cast<float>(value));
  const Format format = format_of(dtype);
  const uint64_t sign = std::signbit(value) ? sign_bit(dtype) : 0;
  const uint64_t overflow = format.largest_code + (format.has_infinity ? 1 : 0);
  if (std::isinf(value)) return sign | overflow;
  if (std::isnan(value)) {
    const uint64_t quiet = uint64_t{1} << (format.fraction_bits - 1);
    return sign | (format.has_infinity ? overflow | quiet : sign_bit(dtype) - 1);
  }
  // A fraction that rounds up to 2.0 carries into the exponent by itself.
  const int exponent =
      std::max(value == 0 ? -format.exponent_bias : std::ilogb(value), 1 - format.exponent_bias);
  const auto steps = static_cast<uint64_t>(
      std::nearbyint(std::ldexp(std::fabs(value), format.fraction_bits - exponent)));
  const auto base = static_cast<uint64_t>(exponent + format.exponent_bias - 1)
                    << format.fraction_bits;
  return sign | std::min(base + steps, overflow);
}

double float_from_bits(DType dtype, uint64_t bits) {
  if (dtype.bits == 64) return std::bit_cast<double>(bits);
  if (dtype.bits == 32) return std::bit_cast<float>(static_cast<uint32_t>(bits));
  const Format format = format_of(dtype);
  const double sign = (bits & sign_bit(dtype)) != 0 ? -1 : 1;
  const uint64_t code = bits & (sign_bit(dtype) - 1);
  if (code > format.largest_code) {
    const bool is_infinity = format.has_infinity && code == format.largest_code + 1;
    return std::copysign(is_infinity ? std::numeric_limits<double>::infinity() : std::nan(""),
                         sign);
  }
  const uint64_t exponent = std::max<uint64_t>(code >> format.fraction_bits, 1);
  const uint64_t steps = code - ((exponent - 1) << format.fraction_bits);
  return sign *
         std::ldexp(static_cast<double>(steps),
                    static_cast<int>(exponent) - format.exponent_bias - format.fraction_bits);
}

}  // namespace relax
