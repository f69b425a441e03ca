// A false alarm would cost all trust in the check. So before a difference is reported, both modules
// run again with noise, and a difference that noise alone could make is not the pass's.

#include "core/driver/check/followed_function.h"

#include <cmath>
#include <utility>

#include "core/analysis/num_input.h"
#include "core/interp/matching.h"
#include "core/interp/run_function.h"
#include "core/interp/suitable_inputs.h"
#include "core/interp/value_text.h"
#include "core/ir/spelling.h"

namespace relax {
namespace {

using namespace interp;
using Verdict = CheckedState::Verdict;

bool has_same_bytes(const Value& a, const Value& b) {
  if (a.as<Fields>()) return std::ranges::equal(a.fields(), b.fields(), has_same_bytes);
  if (!a.as<Array>()) return true;
  const std::vector<std::byte>& copy = b.array().storage->bytes;
  return std::equal(copy.begin(), copy.end(), a.array().storage->bytes.begin() + a.array().offset);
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
  } catch (const Diagnostic& error) {
    made.error = error;
  }
  return made;
}

FollowedFunction::Attempt FollowedFunction::call(const Module& module, const Values& inputs,
                                                 Noise noise) const {
  return attempt([&](Attempt& made, Runtime& runtime) {
    runtime.noise = noise;
    const Values copies = copies_of(inputs, *budget_);
    const Value result = run_function(module, name_, copies, runtime);
    const auto* function = module.find_as<Function>(name_);
    const size_t first_weight = inputs.size() - hinted_weights(function).size();
    for (size_t i = 0; i < inputs.size(); ++i) {
      if (has_same_bytes(inputs[i], copies[i])) continue;
      if (i < first_weight) made.overwritten_input = cat("its input ", function->params[i]->name);
      if (i >= first_weight) made.overwritten_state = cat("its weight ", function->params[i]->name);
    }
    if (runtime.has_overwritten_constant) made.overwritten_state = "a constant";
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
    const auto is_given = map_each(function->params, [&](const Var* param) {
      return options.values.contains(std::string(param->name));
    });
    const auto run = [&](const Values& arguments, Runtime& runtime) {
      run_function(module, name_, arguments, runtime);
    };
    make_suitable(*inputs_, is_given, options.seed, run, *budget_);
  });
  if (!latest_.error) latest_ = call(module, *inputs_);
  if (latest_.error) return unjudged(cat(name_, " does not run"), latest_);
  return {.outputs = latest_.text};
}

CheckedState FollowedFunction::advance(const Transition& step) {
  // Each further try would use up the budget again.
  if (latest_.error && latest_.error->code == codes::over_budget)
    return unjudged(cat(name_, " does not run"), latest_);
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
    const bool is_beyond_us =
        error->code == codes::over_budget || error->code == codes::not_supported;
    return judged(is_beyond_us ? Verdict::NotComparable : Verdict::Differs,
                  cat(name_, " no longer runs: ", error->message));
  }

  const bool keeps_dtypes = has_same_parameters(step.before.find_as<Function>(name_),
                                                step.after.find_as<Function>(name_));
  std::string doubt = is_all_nan(earlier.outputs) ? cat(name_, " gives only NaN") : "";
  const std::vector<Difference> differences =
      differences_after_noise(step, earlier, earlier_inputs);
  for (size_t i = 0; i < differences.size(); ++i) {
    const Output& old = earlier.outputs[i];
    const Output& now = latest_.outputs[i];
    if (old.form == now.form && old.dtype != now.dtype && keeps_dtypes)
      return judged(Verdict::Differs, cat(old.name, " was ", old.dtype, " and is now ", now.dtype));
    if (step.narrows && !differences[i].is_finite()) {
      doubt = cat(old.name, " may have left the range of the narrower dtype");
    } else if (!differences[i].is_explained()) {
      return judged(Verdict::Differs, differences[i].description());
    } else if (!differences[i].is_slight()) {
      doubt = cat(old.name, " depends too much on rounding, or on memory that nothing wrote");
    }
  }
  if (earlier.overwritten_state.empty()) {
    const bool kept_inputs = earlier.overwritten_input.empty();
    const std::string& lost = latest_.overwritten_state.empty() && kept_inputs
                                  ? latest_.overwritten_input
                                  : latest_.overwritten_state;
    if (!lost.empty()) {
      return judged(Verdict::Differs, cat(name_, " now overwrites ", lost,
                                          ", so a second call would start from other values"));
    }
  }
  return judged(doubt.empty() ? Verdict::Same : Verdict::NotComparable, doubt);
}

std::vector<Difference> FollowedFunction::differences_after_noise(
    const Transition& step, const Attempt& earlier, const Values& earlier_inputs) const {
  std::vector<Difference> differences;
  // A tuple comes before its fields, so lists of different lengths differ before either ends.
  for (size_t i = 0; i < earlier.outputs.size(); ++i) {
    differences.emplace_back(earlier.outputs[i], latest_.outputs[i], step.coarsest);
    if (earlier.outputs[i].form != latest_.outputs[i].form) break;
  }
  const auto try_noise = [&](const Module& module, const Values& inputs, const Attempt& quiet,
                             Noise noise) {
    if (std::ranges::all_of(differences, &Difference::is_explained)) return;
    const Outputs noisy = call(module, inputs, noise).outputs;
    for (size_t i = 0; i < differences.size(); ++i)
      differences[i].allow_for(quiet.outputs[i], i < noisy.size() ? noisy[i] : Output());
  };
  // Both signs of each pattern, so that a number at a jump, as of floor, is pushed over it.
  for (const uint64_t pattern : {0x9e3779b97f4a7c15ULL, 0xc2b2ae3d27d4eb4fULL, 0ULL}) {
    for (const int direction : {1, -1}) {
      try_noise(step.before, earlier_inputs, earlier,
                {direction, pattern, step.narrows ? step.coarsest : dtypes::float64, true});
    }
  }
  // The step may have chosen a formula that rounds worse. Memory that it leaves unwritten is its fault.
  for (const int direction : {1, -1})
    try_noise(step.after, *inputs_, latest_, {direction, 0x9e3779b97f4a7c15ULL});
  return differences;
}

}  // namespace relax
