// Calls of Primitive functions become calls of their kernels.
#pragma once

#include <map>

#include "core/analysis/fault_notes.h"
#include "core/passes/fusion/fuse_tir/merge_kernels.h"

namespace relax::fusion {

// Each kernel takes the name and the place of its function.
Module redirect_calls(Module module, const std::map<std::string_view, MergedKernel>& kernels,
                      FaultNotes notes);

}  // namespace relax::fusion
