// What an expression defines for itself, and what it takes from around it.
#pragma once

#include <string>
#include <unordered_set>
#include <vector>

#include "core/ir/expr.h"

namespace relax {

// The variables that `expr` uses but does not define, in the order of their first use.
std::vector<const Var*> free_vars(Expr expr);

// The symbolic sizes that stand alone in the type of a parameter or a match_cast, in `function` or
// in one local to it. Each comes once.
std::vector<Scalar> size_vars_defined_in(const Function* function);

// `seq` as the body of a function, for what only takes functions. Its free variables stay free.
const Function* as_function(const Seq* seq, List<const Var*> params = {});

// The types of `vars`, as one tuple.
StructInfo types_of(List<const Var*> vars);

// Every variable that `expr` uses, whether or not it also defines it.
std::unordered_set<const Var*> used_vars(Expr expr);

// Equal for two signatures that differ only in the names of their parameters and sizes.
std::string signature_key(List<const Var*> params, StructInfo result, bool is_pure);

}  // namespace relax
