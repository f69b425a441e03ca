// A kernel with one stage that is no formula. A scatter cannot say what each element of its result
// is, only which elements to write, so it spells out its loops. Such a block names no axes, reads
// or writes, which is why it is never fused.
#pragma once

#include <unordered_map>

#include "core/builder/kernel.h"
#include "core/ops/legalize_call.h"

namespace relax::ops {

class LoopKernel : public Kernel {
 public:
  using Kernel::Kernel;

  // Has the finished kernel declare `tensor` as `declaration` says.
  void redeclare(Tensor tensor, const BufferNode& declaration);
  // An operand that may begin anywhere in its memory.
  Tensor at_any_offset(Tensor operand);

  // A block whose statements fill the tensor that they are given from `sources`. Unless it is named,
  // it is called as that tensor is.
  Tensor opaque(const BufferNode& result, const std::vector<Tensor>& sources,
                FunctionRef<Stmt(Tensor)> statements, Name block = {});

  // Takes the place of `finish`.
  LoweredKernel finish_with_loops(Origins origins) const;

 private:
  std::unordered_map<Buffer, Buffer> redeclared_;
  Name placeholder_;
  Name block_name_;
  Stmt block_body_ = nullptr;
};

// An operator's `expand`, for a kernel that `Formula` writes.
template <void (*Formula)(LoopKernel&)>
Expr with_loops(const Call* call, Builder& builder) {
  return Legalizer(builder).call_loop_kernel(call, Formula);
}

// A tensor seen as lines along one axis.
struct Lines {
  Lines(Scalars shape, size_t axis);

  Scalar length;
  Scalar stride;  // From one element of a line to the next.
  Scalar count;
};

Stmt loop(LoopKind kind, Scalar extent, FunctionRef<Stmt(Scalar)> body);

Stmt when(Scalar condition, const std::vector<Stmt>& body);
Stmt write(Tensor x, const Index& index, Scalar value);

// Memory of a loop's own, which `declare` must allocate before it is used.
Tensor local(Name name, DType dtype, Scalar size = int_imm(1));
Stmt declare(Tensor local);

// By an element's offset in row-major order.
Scalar read_flat(Tensor x, Scalar offset);
Stmt write_flat(Tensor x, Scalar offset, Scalar value);

// Outputs a tensor in the shape of `like`, which `steps` fill one after the other.
void output_in_steps(LoopKernel& k, Name block, Tensor like, const std::vector<Tensor>& sources,
                     FunctionRef<std::vector<Stmt>(Tensor)> steps);

}  // namespace relax::ops
