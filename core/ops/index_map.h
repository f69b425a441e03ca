// The shape that an index map gives, and the way back from a position in that shape.
#pragma once

#include "core/arith/preimage.h"
#include "core/builder/formula.h"
#include "core/builder/op.h"

namespace relax::ops {

// Whether `index` is `x // 4`, `x % 4` or the like, with a positive literal.
bool is_literal_op(Scalar index, ScalarKind kind);
ScalarMap bind_inputs(const IndexMap& map, Scalars values);

// `shape` has a size for each variable of `map`.
std::vector<Scalar> mapped_shape(const CallSite& site, const IndexMap& map, Scalars shape);

// Where in `shape` the element came from that `map` moves to `position`. Its variables run over the
// mapped shape.
Preimage preimage(const CallSite& site, const IndexMap& map, Scalars shape, const Axes& position);

}  // namespace relax::ops
