// The order in which the loops around a block come to the elements of a matrix that it writes.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/ir/expr.h"

namespace relax {

// Of a larger buffer, only the top left corner is followed.
inline constexpr int64_t longest_visited_side = 32;

struct VisitOrder {
  std::string block;
  std::string buffer;
  int64_t rows;
  int64_t columns;
  bool is_corner;
  // As `row * columns + column`, each at its first visit. Parallel loops count as serial ones.
  std::vector<int64_t> cells;
};

// For the first blocks that write one element of a two-dimensional buffer. A block is left out where
// its loops or indices depend on sizes or data, or take too long to follow.
std::vector<VisitOrder> visit_orders_of(const PrimFunc* function);

}  // namespace relax
