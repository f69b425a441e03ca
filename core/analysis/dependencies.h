// What each binding of a dataflow block has to come after.
#pragma once

#include <vector>

#include "core/builder/builder.h"

namespace relax {

class Aliasing;

// Bindings go by their position in the block.
using Positions = std::vector<size_t>;

struct Dependencies {
  // The bindings whose variables it uses, in the order that it names them.
  Positions operands;
  // Those that it must wait for without naming them: the match_cast that defines one of its sizes,
  // the earlier readers of a tensor that it overwrites, and the call that overwrote one it reads.
  Positions awaited;
};

// `builder` stands at the start of `block`, and so knows which sizes are defined already.
// `aliasing` is that of the function around the block; without it, the block is looked at alone.
std::vector<Dependencies> find_dependencies(const BindingBlock& block, const Builder& builder,
                                            Aliasing* aliasing = nullptr);

std::vector<Dependencies> operands_only(const std::vector<Dependencies>& dependencies);

// TVM orders bindings by their operands alone. Says so where that order, in which each binding has
// the rank that `rank_of` gives, puts one before a binding that it awaits.
void note_broken_waits(const BindingBlock& block, const std::vector<Dependencies>& dependencies,
                       FunctionRef<int64_t(size_t)> rank_of, const Aliasing& aliasing);

}  // namespace relax
