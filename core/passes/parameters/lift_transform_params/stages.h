// The stages of LiftTransformParams, in the order that they run.
#pragma once

#include "core/analysis/aliasing/module_memory.h"
#include "core/passes/pass.h"

namespace relax::passes::lifting {

// plan.cpp: which bindings can be computed from the weights alone.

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

Plan plan_lifting(std::vector<Member> members, ModuleMemory& memory, PassContext& context);

// overwritten.cpp: a lifted binding runs once and not on every call, and before all the others.

// `liftable`, without the bindings for which an in-place call makes that matter.
std::vector<Binding> without_overwritten(std::vector<Binding> liftable, const Function* function,
                                         bool is_shared, ModuleMemory& memory);

// split.cpp: writes the transform, and what is left of its functions.

struct Halves {
  // Takes a tuple of the weights, and gives a tuple of what the members now take in their place.
  const Function* transform;
  std::vector<const Function*> remainders;  // One for each member.
};

Halves split(const Plan& plan, Name transform_name, ModuleMemory& memory);

}  // namespace relax::passes::lifting
