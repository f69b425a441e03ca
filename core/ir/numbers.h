// How numbers behave in each dtype: rounding, wrapping and their bits in memory.
#pragma once

#include <cstdint>

#include "core/ir/dtype.h"

namespace relax {

// `b` is neither 0 nor, with the lowest `a`, -1.
inline int64_t floor_quotient(int64_t a, int64_t b) {
  return a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
}
inline int64_t floor_remainder(int64_t a, int64_t b) {
  return a % b + (a % b != 0 && (a < 0) != (b < 0) ? b : 0);
}

// `value` after overflow in an integer or bool dtype. A uint64 keeps its bits.
int64_t wrap_to(DType dtype, int64_t value);
// Towards zero, saturating; NaN gives 0.
int64_t truncate_to_int(double value);

// The nearest value of a float dtype, ties to even.
double round_to(DType dtype, double value);
double largest_float(DType dtype);
uint64_t float_to_bits(DType dtype, double value);
double float_from_bits(DType dtype, uint64_t bits);

}  // namespace relax
