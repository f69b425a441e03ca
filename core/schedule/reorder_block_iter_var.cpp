// Lists the axes of a block in another order. The loops stay as they are.
//
//   vi, vj = T.axis.remap("SS", [i, j])    =>    vj, vi = T.axis.remap("SS", [j, i])

#include <numeric>

#include "core/schedule/rewriting.h"

namespace relax::schedule {

Scheduled reorder_block_iter_var(const Place& block, const std::vector<int64_t>& order) {
  const List<BlockAxis> axes = block.block()->axes;
  std::vector<int64_t> positions(axes.size());
  std::iota(positions.begin(), positions.end(), 0);
  if (!std::ranges::is_permutation(order, positions))
    refuse(block, "the order must have each of ", join(positions), " once");
  const List<BlockAxis> ordered =
      map_each(order, [&](int64_t position) { return axes[static_cast<size_t>(position)]; });
  return {Edits().edit<Block>(block, [&](Block& node) { node.axes = ordered; }).result()};
}

}  // namespace relax::schedule
