// The stages of Gradient, in the order that they run.
#pragma once

#include <unordered_set>

#include "core/passes/pass.h"

namespace relax::passes {

// A copy of a function of one dataflow block, with variables of its own and no checkpoint markers.
struct Forward {
  const Function* function;
  std::vector<const Var*> wanted;
  // What the backward computation makes again, so that the forward one need not keep it.
  std::unordered_set<const Var*> recomputed;

  List<Binding> bindings() const {
    return function->body->blocks.empty() ? List<Binding>() : function->body->blocks[0].bindings;
  }
};

Forward take_out_checkpoints(const Module& module, const Function* function,
                             const std::vector<const Var*>& wanted);

struct Adjoint {
  // Gives `(result, (gradient, ...))`, with the gradient of the target by each wanted variable.
  const Function* function;
  std::unordered_map<const Var*, Name> copies;  // Each with the name of the overwritten variable.
};

Adjoint add_backward(const Module& module, const Forward& forward, const Var* target,
                     PassContext& context);

const Function* simplify_transposes(const Module& module, const Function* function);

}  // namespace relax::passes
