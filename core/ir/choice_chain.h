// A long run of choices as one node, so that its length is not depth. It means, and is printed as,
//
//   if_then_else(c1, v1, if_then_else(c2, v2, ... otherwise))
//
// and its operands are c1, v1, c2, v2, ..., otherwise.
#pragma once

#include "core/ir/scalar.h"

namespace relax {

inline bool is_choice_chain(Scalar scalar) { return is_call(scalar, intrinsics::choice_chain); }

}  // namespace relax
