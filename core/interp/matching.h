// Symbolic sizes at run time: they get their values where a type is matched against a value.
#pragma once

#include "core/interp/value.h"

namespace relax::interp {

Number evaluate_scalar(Scalar scalar, const Frame& frame, Budget& budget);
Shape evaluate_shape(Scalars dims, const Frame& frame, Budget& budget);

// Gives a value to each size that stands alone in `type` and has none yet.
void define_sizes(StructInfo type, const Value& value, Frame& frame);

// Whether the arguments have the types of the function's parameters.
bool accepts(const Function* function, const std::vector<Value>& arguments, Budget& budget);

// Fails unless `value`, which the message calls `subject`, has the type.
void check_type(StructInfo type, const Value& value, std::string_view subject, const Frame& frame,
                Budget& budget);

}  // namespace relax::interp
