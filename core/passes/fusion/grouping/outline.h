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
  // "fused", and then the names of what it calls.
  std::string name_hint;
};

// The members may be calls, tuples, tuple reads and plain values, but no match_cast or function.
// Constants become parameters unless it `keeps_constants`.
Outlined outline(const BindingBlock& block, const Group& group, Attrs attrs, bool keeps_constants);

}  // namespace relax::fusion
