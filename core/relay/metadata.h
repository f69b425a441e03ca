// The JSON after `#[metadata]`, which carries the values of a module's constants.
#pragma once

#include "core/relay/expr.h"

namespace relax::relay {

// The entries of `meta[relay.Constant]`.
std::vector<Expr> read_metadata(std::string_view json);
std::string write_metadata(const std::vector<Expr>& constants);

// `3`, `-4i64`, `0.5f`, `True`; empty for a dtype that has no literals.
std::string integer_literal(int64_t value, DType dtype);
std::string real_literal(double value, DType dtype);

// A constant that prints in place.
Node integer_constant(int64_t value, DType dtype);
Node real_constant(double value, DType dtype);

}  // namespace relax::relay
