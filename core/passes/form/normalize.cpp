// Changes nothing here, because the builder keeps every module normal from the moment it is read:
// each intermediate value has a name, and neighbouring blocks of one kind are joined.
//
//                                        gv = R.exp(x)
//   y = R.add(R.exp(x), x)       =>      y = R.add(gv, x)
//
// Every other pass relies on this form. Compare the text that you wrote with "Before" to see it.

#include "core/builder/rewriter.h"
#include "core/passes/form/form.h"

namespace relax::passes {
namespace {

struct Normalizer : Rewriter {
  explicit Normalizer(const Module& module) : Rewriter(module) { keeps_declared_results = true; }
};

}  // namespace

Module normalize(const Module& module) {
  return Normalizer(module).rewrite_module({.restarts_names = true});
}

}  // namespace relax::passes
