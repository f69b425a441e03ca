// What the passes that change a function's weights have in common.
#pragma once

#include "core/analysis/num_input.h"
#include "core/passes/pass.h"

namespace relax::passes {

// How the name of a function that prepares weights ends.
inline constexpr std::string_view transform_suffix = "transform_params";

// Where no function has "num_input", says that `pass` therefore has no work.
void remark_if_no_weights(const Module& module, std::string_view pass, PassContext& context);

// `sinfo` without the shapes that `params` do not say.
StructInfo in_terms_of(List<const Var*> params, StructInfo sinfo);

}  // namespace relax::passes
