// What one step means for a check of values: what it changes by design, and how exact it can be.
#pragma once

#include "core/interp/runtime_functions.h"
#include "core/ir/module.h"

namespace relax {

struct Transition {
  Transition(std::string_view pass, const Module& before, const Module& after);

  // Why the step may rightly give other values, if it may.
  std::optional<std::string> excuse() const;

  // The arguments of function `name` after the step that mean what `inputs` meant before it: the
  // same ones, regrouped, in another float dtype, or put through a new `transform_params`. Null
  // where there are none. Fails as running a function does.
  std::optional<interp::Values> adapt(std::string_view name, interp::Values inputs,
                                      interp::Runtime& runtime) const;

  std::string_view pass;
  const Module& before;
  const Module& after;
  DType coarsest;  // Of the float dtypes that the two compute in.
  bool narrows;    // That dtype is new.
};

}  // namespace relax
