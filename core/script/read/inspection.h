// What is asked of a tensor at run time: `x.shape[0]`, `x.ndim`, `x.dtype.bits` and the like.
#pragma once

#include "core/script/read/evaluator.h"

namespace relax::script {

// The answer where the tensor's type gives it, and else a call of R.inspect. Null where `node`, an
// attribute or a subscript, asks nothing of a variable that holds a tensor.
Expr read_inspection(Evaluator& evaluator, const python::Node* node);

}  // namespace relax::script
