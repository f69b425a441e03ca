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

// Relative errors, in a program that computes in one float dtype.
struct Precision {
  double roundoff;   // Of one operation.
  double noise;      // What is tried in its place, to see what it does to a result.
  double tolerance;  // Below this, a difference needs no explaining.
  double slight;     // Below this, one that rounding explains leaves the values the same.
};
Precision precision_of(DType dtype);

// How an output differs from what it should be, and how much of that rounding could explain. Each
// element is judged by its own size, so a large one hides nothing beside it. NaN agrees with NaN.
class Difference {
 public:
  // The two must outlive this. `dtype` is the coarsest that either was computed in.
  Difference(const Output& expected, const Output& actual, DType dtype);

  // Learns from what a run with noise gave in place of `quiet`, which is one of the two.
  void allow_for(const Output& quiet, const Output& noisy);

  bool is_explained() const;
  bool is_slight() const;
  bool is_finite() const;
  // As in "main differs in 3 of 8 elements; element 0 was 1.5 and is now 2".
  std::string description() const;

 private:
  double error_at(size_t index) const;
  double scale_at(size_t index) const;
  std::vector<size_t> unexplained() const;

  const Output* expected_;
  const Output* actual_;
  Precision precision_;
  double usual_ = 1;            // The magnitude that an element near zero is judged by.
  std::vector<double> noises_;  // The most that noise has moved each element; empty before any.
};

}  // namespace relax::interp
