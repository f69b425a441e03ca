// For functions that reduce each row and then use the result across it, as softmax and layer_norm do.
// A row gets a block of threads, which go through each stage together and share its result.
//
//   for i in blockIdx.x(rows):
//       for t in threadIdx.x(256): for k in range(n / 256): peak_shared[i] = max(...)
//       for t in threadIdx.x(256): for j in range(n / 256): out[i, j * 256 + t] = ...
#include <ranges>

#include "core/schedule/rules/preparing.h"
#include "core/schedule/rules/rules.h"
#include "core/tir/dependence.h"

namespace relax::schedule {
namespace {

// How many spatial axes a block starts with, if all the others reduce.
std::optional<size_t> row_axes(const Block& block) {
  const auto* first = std::ranges::find(block.axes, AxisKind::Reduce, &BlockAxis::kind);
  const bool reduces_rest = std::all_of(
      first, block.axes.end(), [](const BlockAxis& axis) { return axis.kind == AxisKind::Reduce; });
  return reduces_rest ? std::optional<size_t>(first - block.axes.begin()) : std::nullopt;
}

// The last block gets axes of one step for those of the first that it lacks.
void match_rank(Plan& plan, Ref last, List<BlockAxis> wanted) {
  const List<BlockAxis> axes = plan.node(last).axes;
  const bool has_the_rows = std::equal(
      axes.begin(), axes.end(), wanted.begin(),
      [](const auto& a, const auto& b) { return same(a.domain.extent, b.domain.extent); });
  const Attr map = axis_map(axes, [&](Scalars inputs) {
    std::vector<Scalar> outputs = inputs.to_vector();
    outputs.insert(has_the_rows ? outputs.end() : outputs.begin(), wanted.size() - axes.size(),
                   int_imm(0));
    return outputs;
  });
  plan.call("transform_block_layout", {last, map});
}

// Those of its loops come first that choose which result of a reduction it reads.
Refs rows_first(Plan& plan, const Refs& blocks, size_t rows) {
  const Refs loops = plan.loops(blocks.back());
  const Block& last = plan.node(blocks.back());
  std::vector<Scalar> choosing;
  for (const Region& region : *last.reads) {
    if (!tir::writers_of(region.buffer, plan.root()).empty())
      std::ranges::copy(axes_in(region, last), std::back_inserter(choosing));
  }
  Refs first;
  Refs others;
  for (size_t i = 0; i < loops.size(); ++i)
    (contains(choosing, last.axes[i].var) ? first : others).push_back(loops[i]);
  return first.size() == rows ? first + others : loops;
}

}  // namespace

bool schedule_general_reduction(Plan& plan, const Target& target) {
  if (count_reductions(plan.root()) == 0) return false;
  const Refs blocks = prepared_blocks(plan);
  if (blocks.size() < 2 || is_reduction(plan.node(blocks.back())) ||
      plan.at(blocks.back()).loops().empty())
    return false;
  const List<BlockAxis> axes = plan.node(blocks[0]).axes;
  const auto rows = row_axes(plan.node(blocks[0]));
  if (!rows || *rows == axes.size()) return false;
  for (const Ref block : std::span(blocks).first(blocks.size() - 1)) {
    if (!row_axes(plan.node(block))) return false;
  }
  const bool has_the_rank = plan.node(blocks.back()).axes.size() >= axes.size();
  if (!has_the_rank) match_rank(plan, blocks.back(), axes);

  const int64_t threads = is_cuda_not_webgpu(target) ? 256 : 64;
  const auto share_among_threads = [&](Ref loop) {
    const auto [round, thread] = plan.split(loop, {rest, threads});
    plan.reorder({thread, round});
    plan.bind(thread, "threadIdx.x");
    plan.unroll_inside(round, threads);
  };
  const Refs loops = has_the_rank ? rows_first(plan, blocks, *rows) : plan.loops(blocks.back());
  plan.reorder(loops);
  const Ref row = plan.fuse({loops.begin(), loops.begin() + static_cast<ptrdiff_t>(*rows)});
  share_among_threads(loops.back());
  plan.bind(row, "blockIdx.x");
  for (const Ref block : blocks | std::views::reverse | std::views::drop(1)) {
    for (int i = 0; i < std::ssize(*plan.node(block).writes); ++i)
      plan.set_scope(block, "shared", i);
    const Refs own = plan.compute_at(block, row);
    const auto reducing = static_cast<ptrdiff_t>(std::min(axes.size() - *rows, own.size()));
    share_among_threads(plan.fuse({own.end() - reducing, own.end()}));
  }
  return true;
}

}  // namespace relax::schedule
