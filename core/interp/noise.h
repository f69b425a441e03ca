// Running a function once more, with slightly disturbed numbers, shows how much of its result is
// owed to rounding or to memory that it never wrote.
#pragma once

#include "core/interp/value.h"

namespace relax::interp {

struct Noise {
  // A kernel's operand, with each float that is no whole number off by `amplitude` times
  // its dtype's tolerance, one way or the other.
  TensorData disturb(const TensorData& tensor) const;
  // Of zeros where there is no noise, and otherwise of rubbish.
  Array new_array(DType dtype, const Shape& shape, Budget& budget) const;

  double amplitude = 0;
  uint64_t pattern = 0;  // Chooses the signs. Equal numbers stay equal.
  double least_tolerance = 0;
};

}  // namespace relax::interp
