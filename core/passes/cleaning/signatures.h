// Chores of the passes that change how a function is called.
#pragma once

#include <string_view>
#include <unordered_set>
#include <vector>

#include "core/builder/builder.h"

namespace relax {

// Null unless `expr` is a direct call of one of the module's functions.
const GlobalVar* global_callee(Expr expr);

// The Relax functions that are named other than to be called, so that not all their calls are
// known.
std::unordered_set<std::string_view> functions_used_as_values(const Module& module);

// The private functions whose every call is in sight, so that their parameters can change.
std::vector<Global> changeable_functions(const Module& module);

// `values`, with each tuple replaced by its fields, at any depth. Emits the reads.
std::vector<Expr> spread_tuples(Exprs values, Builder& builder);

// What `sizes`, matched from the arguments of a call of `callee`, has for `var`; else fails.
Scalar size_passed_to(std::string_view callee, Scalar var, const ScalarMap& sizes);

}  // namespace relax
