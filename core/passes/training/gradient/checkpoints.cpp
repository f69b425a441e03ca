// Between R.grad.start_checkpoint and R.grad.end_checkpoint, time is traded for memory: the values
// made there are not kept for the backward computation, which makes them again when it needs them.

#include "core/builder/rewriter.h"
#include "core/ir/walk.h"
#include "core/ops/registry.h"
#include "core/passes/training/gradient/stages.h"

namespace relax::passes {
namespace {

class MarkerRemover : public Rewriter {
 public:
  explicit MarkerRemover(const Module& module) : Rewriter(module) {}

  std::unordered_set<const Var*> recomputed;

 private:
  const Var* rewrite_definition(const Var* var) override {
    return make_var(var->name, rewrite_sinfo(var->sinfo), var->is_dataflow);
  }

  void rewrite_binding(const Binding& binding) override {
    const Call* start = as_call_of(op_named("grad.start_checkpoint"), binding.value);
    const Call* marker = start ? start : as_call_of(op_named("grad.end_checkpoint"), binding.value);
    if (!marker) return copy(binding);
    const Expr marked = rewrite(marker->args[0]);
    const auto* var = marked->as<Var>();
    if (start) {
      inside_.insert(binding.var);
      recomputed.erase(var);
    }
    if (binding.var->is_dataflow || !var || !var->is_dataflow) return replace(binding.var, marked);
    const Var* output = emit_output(var, var->name);
    replace(binding.var, output);
    if (start) recomputed.insert(output);
  }

  void copy(const Binding& binding) {
    bool is_inside = false;
    for_each_use(binding.value, [&](const Var* var) { is_inside |= inside_.contains(var); });
    const Var* var = rebind(binding, rewrite(binding.value));
    if (!is_inside) return;
    inside_.insert(binding.var);
    if (!binding.cast && !binding.value->as<Function>()) recomputed.insert(var);
  }

  std::unordered_set<const Var*> inside_;  // Of the function as written.
};

}  // namespace

Forward take_out_checkpoints(const Module& module, const Function* function,
                             const std::vector<const Var*>& wanted) {
  MarkerRemover remover(module);
  const Function* copy = remover.rewrite_function(function);
  return {copy, map_each(wanted, [&](const Var* var) { return remover.rewrite(var)->as<Var>(); }),
          std::move(remover.recomputed)};
}

}  // namespace relax::passes
