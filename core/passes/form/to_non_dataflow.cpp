// Dissolves dataflow blocks, once the graph passes that need them have run.
//
//   with R.dataflow():
//       a = R.exp(x)                 a = R.exp(x)
//       b = R.add(a, x)      =>      b = R.add(a, x)
//       R.output(b)
//
// Later passes make memory explicit, which is an effect, and a dataflow block may have none.

#include "core/builder/rewriter.h"
#include "core/passes/form/form.h"

namespace relax::passes {
namespace {

class DataflowDissolver : public Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  void rewrite_block(const BindingBlock& block) override {
    begin_block(false);
    Rewriter::rewrite_block(block);
  }

  const Var* rewrite_definition(const Var* var) override {
    var = Rewriter::rewrite_definition(var);
    return var->is_dataflow ? make_var(var->name, var->sinfo) : var;
  }
};

}  // namespace

Module to_non_dataflow(const Module& module) { return DataflowDissolver(module).rewrite_module(); }

}  // namespace relax::passes
