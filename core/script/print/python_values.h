// Values of the IR as Python outside TVMScript, for a script that hands them to TVM.
#pragma once

#include <string>

#include "core/ir/expr.h"

namespace relax::script {

// As in `float("inf")`, where a literal cannot say it.
std::string python_float(double number);

// Whether `numpy_array` writes random values in place of the real ones: those are not known, or
// they are too many.
bool needs_stand_in(const TensorData& data);
std::string numpy_array(const TensorData& data);

// As in the heading of a function, where sizes are in quotes.
std::string print_annotation(StructInfo sinfo);
std::string print_attr(const Attr& value);

}  // namespace relax::script
