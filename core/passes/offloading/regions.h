// What the passes that make functions for a back end have in common.
#pragma once

#include "core/passes/offloading/offloading.h"

namespace relax::passes {

// Neither a composite nor a back end's: a Relax function that stays with us.
bool is_host_function(Expr function);

// The text of the attribute `key` of `function`, which may be null; empty where it has none.
Name label_of(Expr function, std::string_view key);

// "blas" for a composite named "blas.matmul".
Name backend_of(const Function* composite);

// `composite` as a local function of a region, with variables and sizes of its own unless it
// `shares_sizes`.
const Function* as_local_function(const Function* composite, bool shares_sizes);

// Each function that a host function names and that has the attribute `key` becomes what `convert`
// makes of it, a region for a back end. It is public, and its name ends with the back end's.
Module publish_regions(const Module& module, std::string_view key,
                       FunctionRef<const Function*(const Function*)> convert);

// Fails unless each is a Relax function of `module`.
void check_entry_functions(const Module& module, const std::vector<std::string>& names);

}  // namespace relax::passes
