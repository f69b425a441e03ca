// Until when the memory of each value is needed, for a pass that wants to overwrite it.
#pragma once

#include "core/analysis/aliasing/module_memory.h"

namespace relax {

// It assumes the most, so that later passes are still free to make views and to inline.
class Liveness {
 public:
  Liveness(const Function* function, ModuleMemory& module);

  // Whether `tensor` was made in the block of `binding`, and nothing needs its memory after that.
  bool is_spent(Expr tensor, const Var* binding) const;

  bool may_overlap(Expr a, Expr b);

 private:
  memory::Trace trace_;
  std::vector<memory::Time> needed_until_;  // By piece.
};

}  // namespace relax
