// Three ways to be rid of bindings, each of which is named by its variable.
#pragma once

#include <unordered_set>

#include "core/ir/module.h"

namespace relax {

using Vars = std::unordered_set<const Var*>;
using FunctionNames = std::unordered_set<std::string_view>;

// In a function of `entries`, whose signature is free to change, a value that is still used becomes
// a parameter, and one that loses its last user becomes a result. Elsewhere only unused ones go.
Module cut_out(const Module& module, const FunctionNames& entries, const Vars& unwanted);

// Users get an operand of the same type instead, where there is one.
Module bypass(const Module& module, const Vars& unwanted);

// Each `if` becomes one of its branches.
Module take_branches(const Module& module, const Vars& unwanted, bool takes_then);

// `function` with `inputs` before its parameters.
const Function* with_inputs(const Function* function, std::vector<const Var*> inputs);

}  // namespace relax
