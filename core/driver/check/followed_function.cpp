// A false alarm would cost all trust in the check. So before a difference is reported, the earlier
// module runs again with noise, and a difference that noise alone could make is not the pass's.

#include "core/driver/check/followed_function.h"

#include <cmath>
#include <utility>

#include "core/interp/matching.h"
#include "core/interp/run_function.h"
#include "core/interp/value_text.h"
#include "core/ir/spelling.h"

namespace relax {
namespace {

using namespace interp;
using Verdict = CheckedState::Verdict;

// A function may write to its arguments.
Values copies_of(const Values& values, Budget& budget) {
  return map_each(values, [&](const Value& value) -> Value {
    if (value.as<Fields>()) return tuple_of(copies_of(value.fields(), budget));
    return value.as<Array>() ? Value{value.array().copy(budget)} : value;
  });
}

bool is_all_nan(const Outputs& outputs) {
  bool has_nan = false;
  for (const Output& output : outputs) {
    for (const double number : output.numbers) {
      if (!std::isnan(number)) return false;
      has_nan = true;
    }
  }
  return has_nan;
}

bool has_same_parameters(const Function* a, const Function* b) {
  return std::ranges::equal(a->params, b->params, [](const Var* x, const Var* y) {
    return cat(x->sinfo) == cat(y->sinfo);
  });
}

}  // namespace

FollowedFunction::Attempt FollowedFunction::attempt(
    FunctionRef<void(Attempt&, Runtime&)> action) const {
  Arena scratch;
  const ArenaScope scope(scratch);
  budget_->steps = options_->budget.steps;
  Attempt made;
  Runtime runtime{*budget_, made.text};
  try {
    action(made, runtime);
  } catch (const OverBudget& error) {
    made.error = error;
    made.is_over_budget = true;
  } catch (const Diagnostic& error) {
    made.error = error;
  }
  return made;
}

FollowedFunction::Attempt FollowedFunction::call(const Module& module, const Values& inputs,
                                                 Noise noise) const {
  return attempt([&](Attempt& made, Runtime& runtime) {
    runtime.noise = noise;
    const Value result = run_function(module, name_, copies_of(inputs, *budget_), runtime);
    made.outputs = outputs_of(result, name_);
    made.text += listing_of(result, name_);
  });
}

CheckedState FollowedFunction::unjudged(std::string_view subject, const Attempt& cause) const {
  return {Verdict::NotComparable, cat(subject, ": ", cause.error->message), cause.error,
          latest_.text};
}

CheckedState FollowedFunction::start(const Module& module) {
  const auto* function = module.find_as<Function>(name_);
  const InputOptions options = options_for(function, options_->inputs);
  inputs_.reset();
  latest_ = attempt([&](Attempt&, Runtime&) {
    inputs_ =
        located(function->origins, [&] { return random_inputs(function, options, *budget_); });
  });
  if (inputs_) latest_ = call(module, *inputs_);
  if (latest_.error) return unjudged(cat(name_, " does not run"), latest_);
  return {.outputs = latest_.text};
}

CheckedState FollowedFunction::advance(const Transition& step) {
  // Each further try would use up the budget again.
  if (latest_.is_over_budget) return unjudged(cat(name_, " does not run"), latest_);
  if (&step.before == &step.after) return compare(step, latest_, inputs_.value_or(Values()));

  const Attempt earlier = latest_;
  const std::optional<Values> earlier_inputs = std::exchange(inputs_, std::nullopt);
  if (earlier_inputs) {
    latest_ = attempt([&](Attempt&, Runtime& runtime) {
      inputs_ = step.adapt(name_, copies_of(*earlier_inputs, *budget_), runtime);
    });
    if (inputs_) latest_ = call(step.after, *inputs_);
    if (inputs_ || latest_.error) return compare(step, earlier, *earlier_inputs);
  }

  // The old inputs do not fit. New ones may fit both sides, as when a symbolic size was bound.
  CheckedState fresh = start(step.after);
  if (!inputs_) return fresh;
  if (accepts(step.before.find_as<Function>(name_), *inputs_, *budget_))
    return compare(step, call(step.before, *inputs_), *inputs_);
  return {Verdict::NotComparable, cat(name_, " now takes other parameters"), {}, latest_.text};
}

CheckedState FollowedFunction::compare(const Transition& step, const Attempt& earlier,
                                       const Values& earlier_inputs) const {
  if (earlier.error) return unjudged(cat(name_, " does not run"), earlier);
  const auto judged = [&](Verdict verdict, std::string reason) {
    if (const auto excuse = step.excuse(); excuse && verdict == Verdict::Differs)
      return CheckedState{Verdict::NotComparable, *excuse, {}, latest_.text};
    return CheckedState{verdict, std::move(reason), latest_.error, latest_.text};
  };
  if (const auto& error = latest_.error) {
    const bool is_beyond_us = latest_.is_over_budget || error->code == codes::not_supported;
    return judged(is_beyond_us ? Verdict::NotComparable : Verdict::Differs,
                  cat(name_, " no longer runs: ", error->message));
  }

  const double tolerance = std::max(step.tolerance_before, step.tolerance_after);
  const bool narrows = step.tolerance_after > step.tolerance_before;
  const bool keeps_dtypes = has_same_parameters(step.before.find_as<Function>(name_),
                                                step.after.find_as<Function>(name_));
  std::string doubt = is_all_nan(earlier.outputs) ? cat(name_, " gives only NaN") : "";
  // A tuple comes before its fields, so lists of different lengths differ before either ends.
  for (size_t i = 0; i < earlier.outputs.size(); ++i) {
    const Output& old = earlier.outputs[i];
    const Output& now = latest_.outputs[i];
    const auto difference = find_difference(old, now, tolerance);
    if (old.form == now.form && old.dtype != now.dtype && keeps_dtypes)
      return judged(Verdict::Differs, cat(old.name, " was ", old.dtype, " and is now ", now.dtype));
    if (!difference) continue;
    if (narrows && std::isinf(distance(old, now))) {
      doubt = cat(old.name, " may have left the range of the narrower dtype");
    } else if (is_within_noise(step.before, earlier_inputs, earlier, i, narrows ? tolerance : 0)) {
      doubt = cat(old.name, " depends too much on rounding, or on memory that nothing wrote");
    } else {
      return judged(Verdict::Differs, *difference);
    }
    if (old.form != now.form) break;
  }
  return judged(doubt.empty() ? Verdict::Same : Verdict::NotComparable, doubt);
}

bool FollowedFunction::is_within_noise(const Module& module, const Values& inputs,
                                       const Attempt& earlier, size_t output,
                                       double least_tolerance) const {
  constexpr double margin = 4;
  const Output& expected = earlier.outputs[output];
  const double observed = distance(expected, latest_.outputs[output]);
  // Both signs of each pattern, so that a number at a jump, as of floor, is pushed over it.
  for (const uint64_t pattern : {0x9e3779b97f4a7c15ULL, 0xc2b2ae3d27d4eb4fULL, 0ULL}) {
    for (const double amplitude : {1 / margin, -1 / margin}) {
      const Attempt noisy = call(module, inputs, {amplitude, pattern, least_tolerance});
      if (noisy.outputs.size() != earlier.outputs.size()) return true;
      if (distance(expected, noisy.outputs[output]) * margin >= observed) return true;
    }
  }
  return false;
}

}  // namespace relax
