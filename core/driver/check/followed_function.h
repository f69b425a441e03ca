// One function on its way through a pipeline, with its inputs and its latest result.
#pragma once

#include "core/driver/check.h"
#include "core/driver/check/transition.h"
#include "core/interp/comparison.h"

namespace relax {

class FollowedFunction {
 public:
  // The inputs count against `budget` for as long as this lives.
  FollowedFunction(std::string_view name, const ExecuteOptions& options, Budget& budget)
      : name_(name), options_(&options), budget_(&budget) {}

  const std::string& name() const { return name_; }

  // Runs the function on new inputs.
  CheckedState start(const Module& module);
  // Runs it after the step, and compares that with the run before.
  CheckedState advance(const Transition& step);

 private:
  struct Attempt {
    interp::Outputs outputs{};
    std::string text{};
    std::optional<Diagnostic> error{};
    // What it has written to, in words: a constant or a weight, which the next call reads too, and
    // an input.
    std::string overwritten_state{};
    std::string overwritten_input{};
  };

  Attempt attempt(FunctionRef<void(Attempt&, interp::Runtime&)> action) const;
  Attempt call(const Module& module, const interp::Values& inputs, interp::Noise noise = {}) const;
  CheckedState unjudged(std::string_view subject, const Attempt& cause) const;
  CheckedState compare(const Transition& step, const Attempt& earlier,
                       const interp::Values& earlier_inputs) const;
  std::vector<interp::Difference> differences_after_noise(
      const Transition& step, const Attempt& earlier, const interp::Values& earlier_inputs) const;

  std::string name_;
  const ExecuteOptions* options_;
  Budget* budget_;
  std::optional<interp::Values> inputs_;  // Null where none could be made.
  Attempt latest_;
};

}  // namespace relax
