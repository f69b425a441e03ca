// Moving the elements of buffers: every load, store and region is given its new place.
#pragma once

#include "core/tir/footprint.h"

namespace relax::tir {

// Takes an element as a load, with what is known where it stands, and gives the one to use instead.
using MoveElement = FunctionRef<Scalar(Scalar element, const Analyzer& facts)>;

// `facts` are those around `stmt`.
Stmt with_elements_moved(Stmt stmt, Analyzer facts, MoveElement move);
// The indices of each load and store of `buffer` in `stmt`.
std::vector<Scalars> accesses_to(Buffer buffer, Stmt stmt);
// With its indices and the conditions of its choices simplified.
Stmt simplified(Stmt stmt, const Analyzer& facts);
Scalars simplified(Scalars indices, const Analyzer& facts);

}  // namespace relax::tir
