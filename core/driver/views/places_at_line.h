// From a line of a printed PrimFunc to the loops or the block that it stands for.
#pragma once

#include <string_view>

#include "core/tir/tree.h"

namespace relax {

// The loops that the line opens, or else the innermost block that holds it. `text` is the printed
// function of `root`, and its lines count from 0.
tir::Places places_at_line(const tir::Place& root, std::string_view text, size_t line);

}  // namespace relax
