// Takes pure functions at their word, so that later passes may put effects into them.
//
//                                               R.func_attr({"relax.force_pure": True})
//   y = R.call_pure_packed("f", x, ...)   =>    y = R.call_packed("f", x, ...)
//
// A function stays pure to its callers even once it allocates memory and kernels write to it. With
// the check off, the operators that only vouch for a call's purity are not needed either.

#include <unordered_set>

#include "core/analysis/scopes.h"
#include "core/builder/rewriter.h"
#include "core/builder/subtyping.h"
#include "core/ir/function_attrs.h"
#include "core/ir/walk.h"
#include "core/ops/calls.h"
#include "core/passes/form/form.h"

namespace relax::passes {
namespace {

Expr without_purity_promise(Expr value) {
  const auto* call = value->as<Call>();
  if (!call) return value;
  if (call->op == &ops::invoke_pure_closure)
    return call_op(ops::invoke_closure, call->args, {}, call->sinfo_args);
  if (call->op != &ops::call_pure_packed && call->op != &ops::call_inplace_packed) return value;
  return call_function(call->args[0], call->args.slice(1, call->args.size()), call->sinfo_args);
}

class PurityRemover : public Rewriter {
 public:
  explicit PurityRemover(const Module& module) : Rewriter(module) { keeps_declared_results = true; }

 private:
  const Function* rewrite_function(const Function* function) override {
    const ScopedValue outer(forgotten_, forgotten_);
    for (const Scalar size : definable_size_vars(types_of(function->params))) {
      if (function->is_pure() && !is_defined(size)) forgotten_.insert(size);
    }
    function = Rewriter::rewrite_function(function);
    if (!function->is_pure()) return function;
    return with_attr(function, force_pure_attr, true)->as<Function>();
  }

  void rewrite_binding(const Binding& binding) override {
    const Expr value = rewrite(binding.value);
    rebind(binding,
           value->as<If>() ? forget_sizes(*value->as<If>()) : without_purity_promise(value));
  }

  // As in TVM, an `if` loses the sizes of a pure function's parameters, until the next pass.
  Expr forget_sizes(If branch) const {
    for (const Seq** side : {&branch.then_branch, &branch.else_branch}) {
      if ((*side)->blocks.empty()) continue;
      Seq looser = **side;
      looser.sinfo = erase_undefined(
          looser.sinfo, [&](Scalar size) { return forgotten_.contains(size) ? Scalar() : size; },
          [](const Var*) { return true; });
      *side = make(looser);
    }
    branch.sinfo = nullptr;
    return make(branch);
  }

  std::unordered_set<Scalar> forgotten_;
};

}  // namespace

Module remove_purity_checking(const Module& module, FaultNotes notes) {
  return admit_effects(PurityRemover(module).rewrite_module(), notes);
}

}  // namespace relax::passes
