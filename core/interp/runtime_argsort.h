// The kernel of R.median leaves its sorting to a function of TVM's runtime.
#pragma once

#include <unordered_map>

#include "core/ir/tir.h"

namespace relax {

using BuffersByData = std::unordered_map<Scalar, Buffer>;

// Loops that do what `call` does, if it is a T.call_packed of that function. Else null.
Stmt argsort_as_loops(Scalar call, const BuffersByData& buffers);

}  // namespace relax
