#pragma once

#include <unordered_map>

#include "core/ir/expr.h"

namespace relax {

// Rebuilds a kernel from what its hooks return; an untouched part comes back as it is. Without
// overrides it substitutes the variables and buffers that it has been given.
class TirRewriter {
 public:
  virtual ~TirRewriter() = default;

  virtual Stmt rewrite(Stmt stmt);
  virtual Scalar rewrite(Scalar scalar);
  // At each mention. By default, a buffer whose shape changes is replaced by a new one throughout.
  virtual Buffer rewrite(Buffer buffer);
  // Where a parameter, a loop, a block axis or a let defines a variable.
  virtual Scalar define(Scalar var) { return rewrite(var); }

  const PrimFunc* rewrite_kernel(const PrimFunc* kernel);

  ScalarMap variables;
  std::unordered_map<Buffer, Buffer> buffers;

 protected:
  Scalars rewrite_all(Scalars scalars);
  Range rewrite_range(Range range);
  Region rewrite_region(Region region);

 private:
  Stmt rewrite_block(const Block* block);
};

// These look at one statement, and no deeper. A block's scalars are not its own, but its axes'.
void for_each_child(Stmt stmt, FunctionRef<void(Stmt)> visit);
void for_each_own_scalar(Stmt stmt, FunctionRef<void(Scalar)> visit);
// Calls `visit` on every statement, outermost first.
void for_each_stmt(Stmt stmt, FunctionRef<void(Stmt)> visit);

// Calls `visit` on every scalar node under `stmt`, operands first.
void for_each_scalar(Stmt stmt, FunctionRef<void(Scalar)> visit);

}  // namespace relax
