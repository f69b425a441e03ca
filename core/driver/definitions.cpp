#include "core/driver/definitions.h"

#include "core/script/read/functions.h"

namespace relax {

script::Value read_definition(const script::Evaluator& pipeline, const python::Statement& def) {
  script::Evaluator evaluator;
  evaluator.names = pipeline.names;
  const auto decoration = decoration_of(evaluator, def);
  if (!decoration || !decoration->is_kernel)
    fail("this function is not supported in a pipeline, whose `def`s are @T.prim_func kernels");
  return Expr{read_kernel(evaluator, def, *decoration)};
}

}  // namespace relax
