// Reading Relax expressions without changing them.
#pragma once

#include "core/ir/expr.h"

namespace relax {

// Calls `visit` on `expr` and every expression in it, outermost first, through branches and local
// functions. A variable is visited where it is used, as a tensor's shape too, but not where it is
// defined.
void for_each_expr(Expr expr, FunctionRef<void(Expr)> visit);

// Calls `visit` on every binding under `expr`, in order; one comes after those nested in its value.
void for_each_binding(Expr expr, FunctionRef<void(const Binding&)> visit);

// Calls `visit` on each use of a variable in `expr`.
void for_each_use(Expr expr, FunctionRef<void(const Var*)> visit);

// Calls `visit` on each variable that `sinfo`, which may be null, names as a tensor's shape.
void for_each_shape_var(StructInfo sinfo, FunctionRef<void(const Var*)> visit);

// The symbolic variables in `sinfo`'s sizes, in the order that they print, each once.
std::vector<Scalar> size_vars_in(StructInfo sinfo);

// Those that stand alone as a size, so that a parameter or a match_cast can define them.
std::vector<Scalar> definable_size_vars(StructInfo sinfo);

}  // namespace relax
