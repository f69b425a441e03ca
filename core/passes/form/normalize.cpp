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
namespace {

class Normalizer : public Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  // Only the form changes: the declared result stays, whatever the body gives.
  const Function* rewrite_function(const Function* function) override {
    const Function* normal = Rewriter::rewrite_function(function);
    if (normal->body == function->body) return function;
    return make_function(normal->params, normal->body, function->result_sinfo(),
                         function->is_pure(), function->attrs, function->origins);
  }
};

}  // namespace

Module normalize(const Module& module) {
  return Normalizer(module).rewrite_module(Rewriter::Naming::PerFunction);
}

}  // namespace relax::passes
