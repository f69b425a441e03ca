#pragma once

#include <string_view>

#include "core/ir/scalar.h"

namespace relax {

// Reads an int64 formula in Python's notation, folding nothing: `min(x, 3) // 2 < y and not s`.
// `/` and `rem(x, y)` round towards zero, and `select(s, x, y)` chooses.
// `variable` says what each name stands for.
Scalar read_formula(std::string_view text, FunctionRef<Scalar(std::string_view)> variable);

}  // namespace relax
