// What a script has shown, printed, skipped and failed at.
#pragma once

#include "core/library/history.h"

namespace relax {

namespace codes {
inline constexpr Code taken{"taken"};      // A line of a script whose passes are steps.
inline constexpr Code skipped{"skipped"};  // One that could not be run.
}  // namespace codes

namespace library {

// A module or a function that was shown, or else some text that was printed.
struct Output {
  SourceRange range;
  std::string text{};
  const Stage* stage = nullptr;  // For a function, the one that it was taken from, if any.
  Expr function = nullptr;
  script::Dialect dialect = script::Dialect::V0_25;
};

struct Transcript {
  std::vector<Output> outputs;
  std::vector<Diagnostic> notes;  // On what was skipped.
  // What we could not make or do, after which the script went on.
  std::vector<Diagnostic> lacks;
  std::optional<Diagnostic> error;  // That ended the script.
  // The first of all that went wrong, a step's failure too, and how many outputs came before it.
  std::optional<Diagnostic> first_fault;
  size_t outputs_before_fault = 0;
};

}  // namespace library
}  // namespace relax
