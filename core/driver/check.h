// Checks that passes keep what a module computes: it is run before and after each one, on the same
// seeded inputs.
#pragma once

#include "core/driver/execute.h"
#include "core/driver/run.h"

namespace relax {

// What a module computes, and how that compares with the module before it.
struct CheckedState {
  // From best to worst. A state has the worst verdict of its functions.
  enum class Verdict : uint8_t { Same, NotComparable, Differs };

  // For the input, Same means that it ran.
  Verdict verdict = Verdict::Same;
  std::string reason{};               // What differs, or why nothing can be said.
  std::optional<Diagnostic> error{};  // Where a function stopped, if one did.
  std::string outputs{};              // As `--run` prints them, named after their functions.
};

struct ValueCheck {
  // The number of the first step that differs, from 1, as `states` counts.
  std::optional<size_t> first_difference() const;
  size_t steps_compared() const;

  std::vector<CheckedState> states;  // State 0 is the input, and state k follows step k.
  std::optional<Diagnostic> error;   // In the options. There are then no states.
};

// Follows `options.entry`, or else every public Relax function, or every PrimFunc of a module
// that has no other kind. The budget is for each call.
ValueCheck check_values(const Run& run, const ExecuteOptions& options = {});

struct ModuleAfter {
  std::string_view pass;  // Its name. Some passes are known to change values by design.
  const Module* module;   // Null where the pass did not run.
};

// The same for modules that no Run made.
ValueCheck check_values(const Module& input, const std::vector<ModuleAfter>& steps,
                        const ExecuteOptions& options = {});

}  // namespace relax
