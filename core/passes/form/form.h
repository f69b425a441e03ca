// Passes that change how a program is written, and not what it computes.
#pragma once

#include "core/passes/pass.h"

namespace relax::passes {

Module normalize(const Module& module);
Module to_non_dataflow(const Module& module);
Module remove_purity_checking(const Module& module);

}  // namespace relax::passes
