// Passes that leave only what the virtual machine can run.
#pragma once

#include "core/passes/pass.h"

namespace relax::passes {

Module lower_alloc_tensor(const Module& module, FaultNotes notes = {});
Module kill_after_last_use(const Module& module, PassContext& context);
Module lower_runtime_builtin(const Module& module, FaultNotes notes = {});
Module compute_prim_value(const Module& module);
// With `explains_errors`, each check carries the text that it fails with.
Module vm_shape_lower(const Module& module, bool explains_errors = true, FaultNotes notes = {});

}  // namespace relax::passes
