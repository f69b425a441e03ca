// Which operands TVM would overwrite. No decision depends on it: it is for saying where TVM differs.
#pragma once

#include "core/ir/expr.h"
#include "core/support/hash_map.h"

namespace relax::passes {

// TVM follows only the names that exist so far. It takes a constant for new memory, and likewise the
// result of a marker or of an in-place call, and it does not see what a tuple or a closure holds.
class TakenForSpent {
 public:
  explicit TakenForSpent(const BindingBlock& block);

  bool contains(const Var* binding, size_t operand) const;

 private:
  HashMap<const Var*, std::vector<size_t>> operands_;
};

}  // namespace relax::passes
