// A Primitive function as one kernel.
#pragma once

#include <vector>

#include "core/ir/module.h"

namespace relax::fusion {

// A kernel, and how to call it in place of the function. Each Var here stands for one value that is
// not a tuple.
struct MergedKernel {
  const PrimFunc* kernel = nullptr;  // Null where the function only hands back what it was given.

  std::vector<const Var*> params;   // The function's, with tuples spread out into their fields.
  std::vector<const Var*> inputs;   // The params that the kernel takes first.
  std::vector<const Var*> outputs;  // What it writes; one that is an input is written in place.
  std::vector<Scalar> sizes;        // What it takes last. The other params define them.
  Expr result = nullptr;            // The function's result, made of params and outputs.
};

MergedKernel merge_kernels(const Module& module, const Function* function);

}  // namespace relax::fusion
