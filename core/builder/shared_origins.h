// The origins in a function as a flat list, so that those of equal functions can be merged
// pairwise.
#pragma once

#include <vector>

#include "core/ir/expr.h"

namespace relax {

// One entry for each block of a kernel, or each binding of a Relax function.
std::vector<Origins> origins_in(Expr function);

// `function` with those entries replaced.
Expr with_origins(Expr function, const std::vector<Origins>& origins);

// `function` with `change` applied to those entries, and to the origins of each `def`.
Expr map_origins(Expr function, FunctionRef<Origins(Origins)> change);

}  // namespace relax
