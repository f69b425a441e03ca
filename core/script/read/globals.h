// The values that a script defines above its module.
#pragma once

#include "core/script/read/evaluator.h"

namespace relax::script {

// What a name holds whose value could not be worked out. Most such names only happen to be those of
// the module's own variables, so the error waits until one is used.
struct UnknownValue : Object {
  explicit UnknownValue(Diagnostic error) : error(std::move(error)) {}
  std::string_view describe() const override { return "an unknown value"; }

  Diagnostic error;
};

// Reads `target = value`. A value of `...` stands for one that only running Python would tell.
void define_global(Evaluator& evaluator, const python::Statement& assignment);

}  // namespace relax::script
