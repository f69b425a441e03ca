// Chores of the passes that change how a function is called.
#pragma once

#include <string_view>
#include <vector>

#include "core/builder/rewriter.h"
#include "core/passes/pass.h"

namespace relax {

// The private functions whose every call is in sight, so that their parameters can change.
std::vector<Global> changeable_functions(const Module& module);

// Says which private functions are not among those, or that there is no private function.
void remark_on_unchangeable_functions(const Module& module, PassContext& context);

// `module` with `changed` in place of their namesakes. As in TVM they move to the end, which decides
// the names that later passes give.
Module with_changed_last(Module module, const std::vector<Global>& changed);

// The attributes of `function`, with its "num_input" right for a signature in which each input has
// become as many parameters as `count_for` says.
Attrs with_inputs_counted(const Function* function, FunctionRef<size_t(const Var*)> count_for,
                          FaultNotes notes);

// `after`, in which some functions have other parameters than in `before`. What calls such a
// function within the module now calls a private copy of it as it was.
Module with_copies_for_callers(const Module& before, Module after, FaultNotes notes);

// Brings the calls of functions whose signatures have changed up to date.
class CallUpdater : public Rewriter {
 public:
  using Rewriter::Rewriter;
  Expr rewrite(Expr expr) override;

 protected:
  virtual bool has_changed(Name callee) const = 0;
  // What replaces `call`. Its arguments are up to date, and its struct info is the old one.
  virtual Expr update_call(Name callee, const Call* call) = 0;
};

// Adds to `params` one for each field of `param`, at any depth, and gives them as a tuple of the same
// form. What is no tuple is added as it is.
Expr spread_param(const Var* param, std::vector<const Var*>& params);

// The arguments of `call`, with each that is passed for a tuple replaced by its fields, at any
// depth. Emits the reads.
std::vector<Expr> spread_tuples(const Call* call, Builder& builder);

// What `sizes`, matched from the arguments of a call of `callee`, has for `var`; else fails.
Scalar size_passed_to(std::string_view callee, Scalar var, const ScalarMap& sizes);

}  // namespace relax
