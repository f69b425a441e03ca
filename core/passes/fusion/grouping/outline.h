// Outlining, the opposite of inlining: a group of bindings becomes a function of its own.
#pragma once

#include <string>
#include <vector>

#include "core/passes/fusion/grouping/schedule.h"

namespace relax::fusion {

struct Outlined {
  // Returns the group's output, or a tuple of them where there are several.
  const Function* function;
  // What to call it with, in the terms of the block that the group came from.
  std::vector<Expr> arguments;
  // "fused", and then the names of the kernels that it calls.
  std::string name_hint;
};

// The members may be calls, tuples, tuple reads and plain values, but no match_cast or function.
Outlined outline(const BindingBlock& block, const Group& group, Attrs attrs);

}  // namespace relax::fusion
