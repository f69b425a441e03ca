// Which of a module's functions name which.
#pragma once

#include <unordered_set>

#include "core/ir/module.h"

namespace relax {

// Calls `visit` at each place where a Relax function or a kernel names a function of the module.
void for_each_global(Expr function, FunctionRef<void(std::string_view)> visit);

// The functions that can reach themselves, directly or through others.
std::unordered_set<std::string_view> recursive_functions(const Module& module);

// All the functions, each after those that it names, except where it closes a recursion.
std::vector<std::string_view> callees_first(const Module& module);

// Null unless `expr` is a direct call of one of the module's functions.
const GlobalVar* global_callee(Expr expr);

// The Relax functions that are named other than to be called, so that not all their calls are
// known.
std::unordered_set<std::string_view> functions_used_as_values(const Module& module);

}  // namespace relax
