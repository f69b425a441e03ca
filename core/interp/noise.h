// Running a function once more, with slightly disturbed numbers, shows how much of its result is
// owed to rounding or to memory that it never wrote.
#pragma once

#include "core/interp/value.h"

namespace relax::interp {

struct Noise {
  // An operand of a kernel, with each float that is no whole number off by some times the rounding
  // error of a sum of `terms`, one way or the other.
  TensorData disturb(const TensorData& tensor, double terms) const;
  // Of zeros, or else of rubbish.
  Array new_array(DType dtype, const Shape& shape, Budget& budget) const;

  int direction = 0;               // 1 or -1; 0 for no noise.
  uint64_t pattern = 0;            // Chooses the signs. Equal numbers stay equal.
  DType finest = dtypes::float64;  // A finer dtype is disturbed as this one is.
  bool leaves_rubbish = false;
};

// About how many terms a kernel adds up for one element, from its tensors' `sizes`, the output's last.
double terms_per_sum(std::vector<double> sizes);

}  // namespace relax::interp
