// The passes for Relay, with which a toolchain hands parts of a model to its own compilers. A
// "Compiler function" is one with a `Compiler` attribute, and a `compiler_filter` that is not empty
// limits a pass to the functions of that compiler. InferType is `relay::infer_types`.
#pragma once

#include "core/passes/pass.h"
#include "core/relay/expr.h"

namespace relax::passes {

// Picks the global name of a Compiler function, and is asked once for each.
using RelayNameCache = Callback<std::string(relay::Expr function)>;

// With no cache, structurally equal functions share a new name made from their compiler's.
relay::Module outline_compiler_functions(const relay::Module& module, PassContext& context,
                                         const RelayNameCache* cache = nullptr,
                                         std::string_view compiler_filter = "");

relay::Module outline_compiler_functions_with_existing_global_symbols(
    const relay::Module& module, PassContext& context, std::string_view compiler_filter = "");

relay::Module mark_compiler_functions_as_extern(const relay::Module& module, PassContext& context,
                                                std::string_view compiler_filter = "");

relay::Module inline_compiler_functions_bound_to(const relay::Module& module, PassContext& context,
                                                 const std::vector<std::string>& names);

}  // namespace relax::passes
