#include "core/support/sorting.h"

#include <algorithm>
#include <numeric>

namespace relax {

std::vector<size_t> sorted_positions(size_t count, FunctionRef<bool(size_t, size_t)> precedes) {
  std::vector<size_t> positions(count);
  std::iota(positions.begin(), positions.end(), 0);
  std::ranges::sort(positions, precedes);
  return positions;
}

}  // namespace relax
