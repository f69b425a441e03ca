// Runs a kernel on tensors, rounding and wrapping as each dtype does.
#pragma once

#include <vector>

#include "core/ir/expr.h"
#include "core/support/diagnostic.h"
#include "core/support/limits.h"

namespace relax {

// What running kernels may still use. A step is about one operation on one element.
struct Budget {
  int64_t steps = limits::folding_steps;
  int64_t bytes = limits::folding_bytes;  // Of one kernel's buffers, at 8 bytes to an element.

  // Throws OverBudget unless a kernel that holds `bytes_used` may have `elements` more.
  void check_room(int64_t elements, int64_t bytes_used = 0) const;
};

namespace codes {
inline constexpr Code over_budget{"over-budget"};
}

// The error for a budget that has run out, which says nothing against the program.
struct OverBudget : Diagnostic {
  explicit OverBudget(std::string message)
      : Diagnostic(Severity::Error, std::nullopt, std::move(message), codes::over_budget) {}
};

// A literal `scalar`, or else a tensor. An output without bytes starts as zeros.
struct KernelArgument {
  TensorData tensor{};
  bool is_output = false;
  Scalar scalar{};
  // Tensors of one dtype with the same address here are one memory, as far as the shorter goes.
  const void* address = nullptr;
};

// The outputs, in order. Symbolic sizes take their values from the arguments, and the steps taken
// come off `budget`. Fails on arguments that do not fit, an access out of bounds, an integer
// division by zero, a failed assert, a call that it does not know and a budget that runs out.
// What the kernel returns, if anything, is put in `returned` as a literal.
std::vector<TensorData> run_kernel(const PrimFunc* kernel,
                                   const std::vector<KernelArgument>& arguments, Budget& budget,
                                   Scalar* returned = nullptr);

}  // namespace relax
