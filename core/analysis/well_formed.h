#pragma once

#include <optional>

#include "core/ir/module.h"

namespace relax {

// The first rule of Relax that `module` breaks, as an error at the binding that breaks it: scoping,
// purity, what a dataflow block may hold, and whether kernels are called as they are declared.
std::optional<Diagnostic> find_ill_formed(const Module& module);

}  // namespace relax
