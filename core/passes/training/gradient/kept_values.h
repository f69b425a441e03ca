// The backward computation runs after the whole forward one, and reads its values again. Where an
// in-place call overwrites one meanwhile, it gets a copy that is made in time.
//
//   y = R.multiply(a, w)               a_kept = R.astype(a, "float32")
//   b = cls.increment(a)       =>      y = R.multiply(a, w)
//                                      b = cls.increment(a)
//                                      w_adjoint = R.multiply(y_adjoint, a_kept)
#pragma once

#include <unordered_set>

#include "core/analysis/aliasing/aliasing.h"
#include "core/builder/rewriter.h"

namespace relax::passes {

class KeptValues {
 public:
  KeptValues(Aliasing& aliasing, Rewriter& rewriter) : aliasing_(aliasing), rewriter_(rewriter) {}

  // Emits the binding, with copies of what its gradient may read. Unused ones are removed later.
  // `varies` says whether it depends on a variable that a gradient is wanted by.
  void emit(const Binding& binding, bool varies);

  // `value`, an operand of `reader` or its variable, as it was there.
  Expr as_it_was(Expr value, const Var* reader) const;

  // Whether computing the binding again after all others would give another value, or write again.
  bool must_be_kept(const Binding& binding) const;

  // Fails where an in-place call has put something that varies into `var`, before `reader` or, for
  // null, before the end. The name then no longer tells what the value is made from.
  void check_is_intact(const Var* var, const Var* reader) const;

  // From each copy to the name of what it keeps.
  std::unordered_map<const Var*, Name> originals() const;

 private:
  using Copies = std::unordered_map<const Var*, const Var*>;

  void keep(const Var* var, const Binding& reader);

  Aliasing& aliasing_;
  Rewriter& rewriter_;
  std::unordered_map<const Var*, Copies> copies_;  // By reader.
  std::unordered_set<Aliasing::Memory> varying_writes_;
};

}  // namespace relax::passes
