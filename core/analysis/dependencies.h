// What each binding of a dataflow block has to come after.
#pragma once

#include <vector>

#include "core/builder/builder.h"

namespace relax {

// Bindings go by their position in the block.
using Positions = std::vector<size_t>;

struct Dependencies {
  // The bindings whose variables it uses, in the order that it names them.
  Positions operands;
  // Those that it must wait for without naming them: the match_cast that defines one of its sizes,
  // and the earlier readers of a tensor that it overwrites.
  Positions awaited;
};

// `builder` stands at the start of `block`, and so knows which sizes are defined already.
std::vector<Dependencies> find_dependencies(const BindingBlock& block, const Builder& builder);

}  // namespace relax
