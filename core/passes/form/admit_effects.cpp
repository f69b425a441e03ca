// Mends a module in which a pass has put an effect where none may be. A build runs ToNonDataflow and
// RemovePurityChecking first, and then there is nothing to do.
//
//   with R.dataflow():                    R.func_attr({"relax.force_pure": True})
//       cls.exp(x, alloc)         =>      cls.exp(x, alloc)
//       y = alloc                         y = alloc
//       R.output(y)
#include "core/analysis/uses.h"
#include "core/builder/rewriter.h"
#include "core/ir/function_attrs.h"
#include "core/ir/module_walk.h"
#include "core/passes/form/form.h"

namespace relax::passes {
namespace {

bool needs_dissolving(const BindingBlock& block) {
  return block.is_dataflow && std::ranges::any_of(block.bindings, has_effects, &Binding::value);
}

bool is_checked_for_purity(const Function* function) {
  return function->is_pure() && !function->attrs.is_set(force_pure_attr);
}

bool has_misplaced_effect(const Function* function) {
  bool found = is_checked_for_purity(function) && has_effects(function->body);
  for_each_block(function, [&](const BindingBlock& block) {
    found = found || needs_dissolving(block);
    for (const Binding& binding : block.bindings) {
      const auto* local = binding.value->as<Function>();
      found = found || (local && is_checked_for_purity(local) && has_effects(local->body));
    }
  });
  return found;
}

class EffectAdmitter : public Rewriter {
 public:
  const Function* rewrite_function(const Function* function) override {
    function = Rewriter::rewrite_function(function);
    if (!is_checked_for_purity(function) || !has_effects(function->body)) return function;
    return with_attr(function, force_pure_attr, true)->as<Function>();
  }

 private:
  void rewrite_block(const BindingBlock& block) override {
    if (needs_dissolving(block)) begin_block(false);
    Rewriter::rewrite_block(block);
  }

  const Var* rewrite_definition(const Var* var) override {
    var = Rewriter::rewrite_definition(var);
    return var->is_dataflow && !in_dataflow() ? make_var(var->name, var->sinfo) : var;
  }
};

}  // namespace

Module admit_effects(Module module, FaultNotes notes) {
  return map_functions(std::move(module), [&](const Function* function) {
    if (!has_misplaced_effect(function)) return function;
    notes.tvm_differs(function->origins,
                      "leaves effects in a dataflow block or a pure function, which is ill-formed; "
                      "a build runs ToNonDataflow and then RemovePurityChecking first");
    return EffectAdmitter().rewrite_function(function);
  });
}

}  // namespace relax::passes
