// First stage of LiftTransformParams: which bindings can be computed from the weights alone.
#pragma once

#include "core/passes/pass.h"

namespace relax::passes::lifting {

// One of the functions that share a transform.
struct Member {
  Name name;
  const Function* function;
  // Its weights, and then the lifted variables that depend on them. Every member has as many, and
  // those in one position hold the same value.
  std::vector<const Var*> prepared{};
};

struct Plan {
  std::vector<Member> members;
  // The transform's bindings, as the first member writes them. Those that need no weight, such as
  // `R.ones(...)`, are only copied: they also stay in the members.
  std::vector<Binding> bindings{};
};

Plan plan_lifting(std::vector<Member> members, PassContext& context);

}  // namespace relax::passes::lifting
