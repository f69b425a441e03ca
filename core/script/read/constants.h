// Constants from numbers, lists and arrays.
#pragma once

#include "core/script/read/value.h"

namespace relax::script {

// Of an array or a constant.
const Constant* array_in(const Value& value);

// From a number, nested lists or an array. Without a `dtype`, it is bool, int32 or float32,
// or has 64 bits where it `is_wide`.
const Constant* read_constant(const Value& value, DType dtype, bool is_wide = false);

const Constant* filled(List<int64_t> shape, DType dtype, FunctionRef<Scalar(size_t)> element_at);

}  // namespace relax::script
