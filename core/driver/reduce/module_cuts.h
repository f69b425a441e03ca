// The ways to make a module smaller. A result need not be well-formed: the reducer reads it back.
#pragma once

#include "core/ir/module.h"

namespace relax {

struct ModuleCut {
  // The number of places where it can cut.
  size_t (*count)(const Module&);
  Module (*apply)(const Module&, size_t first_place, size_t end_place);
};

// Those that remove most come first.
const std::vector<ModuleCut>& module_cuts();

size_t count_bindings(const Module& module);

}  // namespace relax
