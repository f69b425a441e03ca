// Whether a match can be replaced, given that its calls ran at other times than the replacement will.
#pragma once

#include "core/analysis/aliasing/aliasing.h"
#include "core/analysis/patterns/matcher.h"
#include "core/builder/rewriter.h"

namespace relax::dpl {

// A replacement writes out again the call that gave one of its inputs. Where that would not give the
// same value, this rewriter takes the call's variable in its place.
class InputReuser : public Rewriter {
 public:
  Expr rewrite(Expr expr) override {
    return Rewriter::rewrite(reused.empty() ? expr : value_or(reused, expr, expr));
  }

  HashMap<Expr, Expr> reused;
};

// For one scope, as it was when it was matched.
class MatchSafety {
 public:
  MatchSafety(const Seq* scope, const Surroundings& surroundings);

  // `results` are the bindings that the match replaces, and the replacement goes to `place`. Each
  // says how TVM differs where it gives false.
  bool can_move_calls(const Match& match, List<const Var*> results, const Binding& place);
  bool can_stand_in(Expr replacement, const HashMap<Expr, Expr>& reused, List<const Var*> results,
                    const Binding& place);

  // For `InputReuser`.
  HashMap<Expr, Expr> inputs_to_reuse(const Match& match, const Binding& place);

 private:
  ModuleMemory& module_;
  Aliasing aliasing_;
};

}  // namespace relax::dpl
