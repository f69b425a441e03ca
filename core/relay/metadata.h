// The JSON after `#[metadata]`, which carries the values of a module's constants.
#pragma once

#include "core/relay/expr.h"

namespace relax::relay {

// The entries of `meta[relay.Constant]`.
std::vector<Expr> read_metadata(std::string_view json);
std::string write_metadata(const std::vector<Expr>& constants);

}  // namespace relax::relay
