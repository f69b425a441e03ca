// A function with the attribute "num_input" takes that many inputs, which change from call to call,
// and then its weights, which do not.
#pragma once

#include "core/ir/expr.h"

namespace relax {

inline constexpr std::string_view num_input_attr = "num_input";

inline bool has_num_input(Expr function) {
  return function->as<Function>() && attrs_of(function).has(num_input_attr);
}

// For a pass that changes the weights. Without the attribute, every parameter is one. Each fails
// where the count is out of range.
List<const Var*> inputs_of(const Function* function);
List<const Var*> weights_of(const Function* function);

// For a pass that takes the attribute as a hint. Without it there are none, and any count will do.
List<const Var*> hinted_weights(const Function* function);

Attrs with_num_input(Attrs attrs, size_t count);

}  // namespace relax
