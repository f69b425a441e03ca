// Runs Python on the interpreter alone, with none of TVM's modules.
#pragma once

#include <string>

#include "core/support/diagnostic.h"

namespace relax::python {

struct Outcome {
  std::string printed;
  std::optional<Diagnostic> error;
  size_t line = 0;  // Of the error, from 1.
  // The class of an uncaught exception, or else the code of the error, such as "past-budget".
  std::string ending;
};

// `spent` steps of the budget are gone before it starts.
Outcome run_script(std::string_view text, uint64_t spent = 0);

}  // namespace relax::python
