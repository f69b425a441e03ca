// The way back through an index map.
#pragma once

#include "core/arith/affine.h"

namespace relax {

struct Preimage {
  std::vector<Scalar> index;
  Scalar is_padding;  // Where no element was moved, and `index` is outside the shape.
};

// Where in `shape` the element came from that `map` moves to `position`, which runs over the new
// shape. Nothing unless each element has a place of its own.
std::optional<Preimage> preimage(const IndexMap& map, Scalars shape,
                                 const std::vector<Counter>& position, const Analyzer& facts);

}  // namespace relax
