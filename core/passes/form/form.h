// Passes that change how a program is written, and not what it computes.
#pragma once

#include "core/passes/pass.h"

namespace relax::passes {

Module normalize(const Module& module);
Module to_non_dataflow(const Module& module);
Module remove_purity_checking(const Module& module, FaultNotes notes = {});
Module attach_global_symbol(const Module& module);
Module normalize_global_var(const Module& module, FaultNotes notes = {});
Module convert_to_dataflow(const Module& module, int64_t min_size, PassContext& context);
Module lambda_lift(const Module& module, PassContext& context);

// For a pass that adds effects to end with.
Module admit_effects(Module module, FaultNotes notes);

struct SortOrder {
  bool depth_first = true;    // Else breadth first.
  bool from_outputs = false;  // Else from the inputs.
};
Module topological_sort(const Module& module, SortOrder order, FaultNotes notes = {});

}  // namespace relax::passes
