#pragma once

#include "core/analysis/uses.h"

namespace relax::passes {

// Unlike DeadCodeElimination, this keeps every function.
inline Module without_unused_bindings(const Module& module) {
  Module result = module;
  for (const auto& [name, function] : module.functions()) {
    if (function->as<Function>())
      result.set(name, remove_unused_bindings(function->as<Function>()));
  }
  return result;
}

}  // namespace relax::passes
