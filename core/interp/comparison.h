// Whether two runs gave the same result, allowing for rounding.
#pragma once

#include "core/interp/value.h"

namespace relax::interp {

// One tensor, shape or number of a result.
struct Output {
  std::string name;  // Such as `main[1]`.
  std::string form;  // All but its dtype and its numbers.
  DType dtype{};
  std::vector<double> numbers{};
};
using Outputs = std::vector<Output>;

Outputs outputs_of(const Value& result, const std::string& name);

// The relative error that is put down to rounding, in a program that computes in `dtype`.
double tolerance_of(DType dtype);

// Says how the two differ, unless they agree. A float may be off by `tolerance` times the sum of
// its own magnitude and its tensor's mean magnitude. NaN agrees with NaN.
std::optional<std::string> find_difference(const Output& expected, const Output& actual,
                                           double tolerance);

// The sum of the errors. Infinite where the forms differ, or only one side of a pair is finite.
double distance(const Output& expected, const Output& actual);

}  // namespace relax::interp
