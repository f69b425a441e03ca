// One kernel's body, restated for its place in a fused kernel.
#pragma once

#include <string>
#include <unordered_set>

#include "core/ir/tir_rewriter.h"

namespace relax::fusion {

// Keeps the blocks of a kernel apart: a second T_add is T_add1, and a second compute1 is compute2.
class BlockNames {
 public:
  Name fresh(Name wanted);

 private:
  std::unordered_set<std::string> taken_;
};

// A buffer laid out as a kernel's parameter `declared`, to hold that result. Its offset keeps the
// kernel's index type if `keeps_index_type`, and then prints where that is not the shape's.
Buffer result_buffer(Buffer declared, Name name, Scalars shape, bool keeps_index_type);

// Copies a kernel for one call. Everything that the kernel defines is made anew, since a group may
// call it twice.
class KernelInliner : public TirRewriter {
 public:
  KernelInliner(const PrimFunc* kernel, Origins call_origins, BlockNames& block_names)
      : kernel_(kernel), call_origins_(call_origins), block_names_(block_names) {}

  // Each size takes the first value that it is given. Give them all before the buffers.
  void bind_size(Scalar var, Scalar value);
  void bind_shape(Scalars declared, Scalars actual);
  void bind_buffer(Buffer declared, Buffer actual);

  // The root block: its allocations and its body are what the fused kernel takes over.
  const Block* inlined_root();

  using TirRewriter::rewrite;
  Stmt rewrite(Stmt stmt) override;
  Buffer rewrite(Buffer buffer) override;
  Scalar define(Scalar var) override;

 private:
  void bind_parts(Scalar declared, Scalar actual);

  const PrimFunc* kernel_;
  Origins call_origins_;
  BlockNames& block_names_;
};

}  // namespace relax::fusion
