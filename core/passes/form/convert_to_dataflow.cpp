// Wraps runs of pure bindings in dataflow blocks, which is where the graph passes work.
//
//                                 with R.dataflow():
//   a = R.exp(x)                      a = R.exp(x)
//   b = R.add(a, x)       =>          b = R.add(a, x)
//   R.print(b)                        R.output(b)
//                                 R.print(b)
//
// An impure call or an `if` ends a run. A run that touches an existing block joins it, however
// short. Every variable starts as an output; CanonicalizeBindings then keeps those that must be.

#include "core/analysis/uses.h"
#include "core/passes/cleaning/cleaning.h"
#include "core/passes/form/form.h"
#include "core/passes/pass_rewriter.h"

namespace relax::passes {
namespace {

class DataflowWrapper : public PassRewriter {
 public:
  DataflowWrapper(const Module& module, int64_t min_size, PassContext& context)
      : PassRewriter(module, context), min_size_(min_size) {}

 private:
  struct Run {
    std::vector<Binding> bindings;
    bool touches_block = false;
  };

  Expr rewrite_scope(const Seq* seq) override {
    Run run;
    for (const BindingBlock& block : seq->blocks) {
      for (const Binding& binding : block.bindings) {
        if (block.is_dataflow || (!binding.value->as<If>() && !has_effects(binding.value))) {
          run.bindings.push_back(binding);
          run.touches_block = run.touches_block || block.is_dataflow;
        } else {
          emit_run(std::exchange(run, {}));
          rewrite_located(binding);
        }
      }
    }
    emit_run(run);
    return rewrite(seq->result);
  }

  void emit_run(const Run& run) {
    const bool is_wrapped = run.touches_block || std::ssize(run.bindings) >= min_size_;
    if (!is_wrapped && !run.bindings.empty()) {
      context_.remark(run.bindings[0].origins,
                      cat("not wrapped: a run of ", counted(run.bindings.size(), "pure binding"),
                          " is shorter than min_size=", min_size_));
    }
    begin_block(is_wrapped);
    for (const Binding& binding : run.bindings) rewrite_located(binding);
    begin_block(false);
  }

  int64_t min_size_;
};

}  // namespace

Module convert_to_dataflow(const Module& module, int64_t min_size, PassContext& context) {
  return canonicalize_if_enabled(DataflowWrapper(module, min_size, context).rewrite_module(),
                                 context);
}

}  // namespace relax::passes
