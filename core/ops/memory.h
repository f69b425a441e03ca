// Storage and the tensors in it, as they appear once a module is lowered.
#pragma once

#include "core/builder/op.h"

namespace relax::ops {

extern const Op view;
extern const Op ensure_zero_offset;

extern const Op alloc_tensor;  // R.builtin.alloc_tensor

// R.memory's: what planning leaves.
extern const Op plan_storage;
extern const Op plan_tensor;
extern const Op kill_storage;
extern const Op kill_tensor;

// R.vm's: the virtual machine's instructions.
extern const Op vm_storage;
extern const Op vm_tensor;
extern const Op kill_object;
extern const Op call_tir_dyn;

std::vector<const Op*> memory_ops();

// Whether a call of `op`, which may be null, gives its first operand's memory and copies nothing.
bool is_view(const Op* op);
// Whether it does so without a look at the elements: a view, a tensor in storage, or a marker.
bool only_names_memory(const Op* op);
// A view, or it may be one once its kernel is seen to move no element.
bool may_become_view(const Op* op);

inline bool is_kill(const Op* op) {
  return op == &kill_tensor || op == &kill_storage || op == &kill_object;
}

}  // namespace relax::ops
