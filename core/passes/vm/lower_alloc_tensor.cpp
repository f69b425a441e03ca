// Gives each tensor that memory planning left alone a storage of its own.
//
//                                          storage = R.memory.alloc_storage(R.shape([16]), ...)
//   y = R.builtin.alloc_tensor(...)   =>   y = R.memory.alloc_tensor(storage, ...)
//
// The virtual machine allocates only bytes. These tensors are mostly results, which outlive the
// call and so could not share.

#include "core/builder/rewriter.h"
#include "core/ir/scalar_ops.h"
#include "core/ops/memory.h"
#include "core/passes/memory/allocation.h"
#include "core/passes/memory/reshape_views.h"
#include "core/passes/vm/vm.h"

namespace relax::passes {

Module lower_alloc_tensor(const Module& module, FaultNotes notes) {
  check_reshapes_may_be_views(module);
  const auto lower = [&](Expr value, Builder& builder) {
    const Call* call = as_call_of(ops::alloc_tensor, value);
    if (!call) return value;
    const Allocation allocation(call);
    if (allocation.dtype.lanes > 1)
      notes.tvm_differs(builder.origins, "allocates room for only one lane of each element");
    Scalar bytes = int_imm(static_cast<int64_t>(allocation.dtype.bytes()));
    for (const Scalar size : allocation.shape->dims) bytes = bytes * size;
    return tensor_in(builder, emit_storage(builder, allocation, bytes, dtypes::uint8), allocation);
  };
  return rewrite_values(module, lower, {.restarts_names = true});
}

}  // namespace relax::passes
