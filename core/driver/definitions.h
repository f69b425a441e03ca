// The `def`s and classes of pipeline text, which later steps take as arguments.
#pragma once

#include "core/script/read/evaluator.h"

namespace relax {

// The kernel that a @T.prim_func definition stands for. It sees the names that `pipeline` has.
script::Value read_definition(const script::Evaluator& pipeline, const python::Statement& def);

}  // namespace relax
