// The operators that scan, sort or sample. They lower to no kernel, so they are defined here.
#pragma once

#include "core/interp/value.h"

namespace relax::interp {

// `name` is as after `R.`. Null for any other operator.
std::optional<Value> run_ordering_operator(std::string_view name, const std::vector<Value>& args,
                                           Attrs attrs, Budget& budget);

}  // namespace relax::interp
