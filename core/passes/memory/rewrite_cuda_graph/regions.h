// First stage: what in a function touches the same addresses on every call.
#pragma once

#include <vector>

#include "core/analysis/aliasing/module_memory.h"
#include "core/ir/module.h"

namespace relax::passes {

// Neighbouring bindings that can be recorded once and replayed.
struct CaptureRegion {
  std::vector<Binding> bindings;
  std::vector<const Var*> inputs;
  std::vector<const Var*> outputs;
  std::vector<Scalar> sizes;  // It is recorded again for each of their values.
};

struct StaticParts {
  std::vector<Binding> storages;  // Of fixed size, and holding no result.
  std::vector<CaptureRegion> regions;
};

// Storage is cached only if it `may_cache`.
StaticParts find_static_parts(const Function* function, ModuleMemory& module, bool may_cache);

}  // namespace relax::passes
