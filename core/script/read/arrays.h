// NumPy's arrays, and the constants that are made of them.
#pragma once

#include "core/script/read/value.h"

namespace relax::script {

// An array whose values are not known, such as a random one, holds a constant that is omitted.
struct Array final : StandsForNode {
  explicit Array(const Constant* held) : held(held) {}
  std::string_view class_name() const override { return "numpy.ndarray"; }
  std::string describe() const override { return "an array"; }
  Value node() const override { return held; }
  // Nothing changes its shape or its dtype.
  void forget(python::Unknown& cause) override;

  const Constant* held;
  Array* next_view = this;  // A ring of the arrays that share one memory.
};

inline Value array_value(const Constant* constant) { return make_object<Array>(constant); }

// Of an array or a constant.
const Constant* array_in(const Value& value);

// From a number, nested lists or an array. Without a `dtype`, it is bool, int32 or float32,
// or has 64 bits where it `is_wide`.
const Constant* read_constant(const Value& value, DType dtype, bool is_wide = false);

// In constants.cpp, for numpy.cpp.
const Constant* filled(List<int64_t> shape, DType dtype, FunctionRef<Scalar(size_t)> element_at);
const Constant* converted(const Constant* array, DType dtype);

}  // namespace relax::script
