// Which symbolic sizes a piece of Relax mentions.
#pragma once

#include <vector>

#include "core/ir/expr.h"

namespace relax {

// Calls `visit` on each mention of a symbolic variable in `expr` or in the types of its parts.
void for_each_size_var(Expr expr, FunctionRef<void(Scalar)> visit);

// The symbolic variables that a function would mention although none of its parameters has one
// alone as a size. The latest to be met comes first: TVM's order changes from run to run, and this
// is its usual one.
std::vector<Scalar> sizes_not_given_by(List<const Var*> params, const Seq* body);

// Those that the body writes out, as opposed to having types that can be inferred without them.
std::vector<Scalar> sizes_written_in(const Function* function);

}  // namespace relax
