#pragma once

#include <string>

#include "core/ir/expr.h"

namespace relax {

// Bytes that are equal exactly when two expressions are structurally equal: the same but for
// origins and the names of what they define. Variables from outside count by identity, except in a
// function's signature, whose symbolic sizes are its own. Use it as the key of a hash map; its
// order means nothing.
std::string structural_key(Expr expr);

// The same for an expression inside a function, where a signature or a match_cast may mention sizes
// that are defined around it.
std::string structural_key(Expr expr, FunctionRef<bool(Scalar)> is_in_scope);

}  // namespace relax
