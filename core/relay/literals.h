// Scalars that print in place, where any other constant is a `meta[relay.Constant][n]`.
#pragma once

#include "core/relay/expr.h"

namespace relax::relay {

// `3`, `-4i64`, `0.5f`, `True`; empty for a dtype that has no literals.
std::string integer_literal(int64_t value, DType dtype);
std::string real_literal(double value, DType dtype);

// A constant that prints in place.
Node integer_constant(int64_t value, DType dtype);
Node real_constant(double value, DType dtype);

}  // namespace relax::relay
