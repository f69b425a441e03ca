// What people take from `math` and NumPy to write a constant.
#pragma once

#include "core/script/read/evaluator.h"

namespace relax::script {

// math.pi, np.float32 and the like. Nothing for other names.
std::optional<Value> library_constant(std::string_view path);

// A constant or a NumPy array, perhaps with an `.astype`.
const Constant* array_in(const Value& value);
const Constant* reshaped(const Constant* array, const std::vector<Value>& sizes);
// An array is a Constant.
Value call_library(Evaluator& evaluator, Arguments& arguments);

// From a number, nested lists or an array. Without a `dtype`, it is bool, int32 or float32,
// or has 64 bits where it `is_wide`.
const Constant* read_constant(const Value& value, DType dtype, bool is_wide = false);

}  // namespace relax::script
