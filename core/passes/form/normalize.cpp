// Gives every intermediate value a name, and joins neighbouring blocks of one kind.
//
//                                        gv = R.exp(x)
//   y = R.add(R.exp(x), x)       =>      y = R.add(gv, x)
//
// Every other pass relies on this form, so the builder keeps it: a module is normal as soon as it
// has been read, and stays so. Compare the text that you wrote with "Before" to see the effect.

#include "core/builder/rewriter.h"
#include "core/passes/passes.h"

namespace relax::passes {

Module normalize(const Module& module) {
  return Rewriter(module).rewrite_module(Rewriter::Naming::PerFunction);
}

}  // namespace relax::passes
