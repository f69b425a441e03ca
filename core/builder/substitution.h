// Copies of types and functions in which names stand for something else. A function's types are
// inferred again wherever an operand changes.
#pragma once

#include <unordered_map>

#include "core/ir/expr.h"

namespace relax {

using VarMap = std::unordered_map<const Var*, Expr>;

// `type` with `sizes` replaced, and nothing simplified.
StructInfo substitute(StructInfo type, const ScalarMap& sizes);

// `function` with leaves in the place of variables, and with `sizes` replaced. A parameter that is
// given a value is no longer a parameter.
const Function* substitute(const Function* function, const VarMap& values,
                           const ScalarMap& sizes = {});

// A copy that defines new variables, and so can stand in a module beside the original or be inlined
// more than once. It keeps the symbolic sizes that `sizes` does not replace.
const Function* with_fresh_variables(const Function* function, const ScalarMap& sizes = {});

// The same body and result under other parameters. Nothing is replaced or inferred.
const Function* with_params(const Function* function, List<const Var*> params);

}  // namespace relax
