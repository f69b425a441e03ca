#include "core/passes/parameters/weights.h"

#include "core/analysis/scopes.h"
#include "core/builder/subtyping.h"
#include "core/ir/walk.h"
#include "core/support/scoped_map.h"

namespace relax::passes {

void remark_if_no_weights(const Module& module, std::string_view pass, PassContext& context) {
  if (std::ranges::any_of(module.functions(), has_num_input, &Global::function)) return;
  context.remark({}, cat(pass, R"( found no weights: write R.func_attr({"num_input": 1}) in a )",
                         "function to say that the parameters after its first are weights."));
}

StructInfo in_terms_of(List<const Var*> params, StructInfo sinfo) {
  ScalarMap sizes;
  for (const Scalar size : definable_size_vars(types_of(params))) sizes[size] = size;
  return erase_undefined(
      sinfo, [&](Scalar size) { return value_or(sizes, size); }, [](const Var*) { return false; });
}

}  // namespace relax::passes
