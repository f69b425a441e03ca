// Puts loops of one nest in another order. Those between them stay where they are.
//
//   for i, j, k in T.grid(2, 3, 4):    =>    for k, j, i in T.grid(4, 3, 2):

#include <ranges>

#include "core/schedule/rewriting.h"

namespace relax::schedule {

namespace {

// Axes that are called spatial need not be so.
void require_own_elements(const Place& block) {
  const Analyzer facts = tir::facts_at(block);
  const auto is_same = [&](Range a, Range b) {
    return facts.proves_equal(a.min, b.min) && facts.proves_equal(a.extent, b.extent);
  };
  for (const Region& written : *block.block()->writes) {
    for (const Region& read : *block.block()->reads) {
      if (read.buffer == written.buffer &&
          !std::ranges::equal(read.ranges, written.ranges, is_same))
        refuse(block, called(block), " reads elements of ", read.buffer->name,
               " that its other steps write, so their order matters");
    }
  }
}

}  // namespace

Scheduled reorder(const Places& loops) {
  if (loops.empty()) fail("there must be at least one loop");
  const auto [top, bottom] = std::ranges::minmax(loops);
  if (loops.size() == 1) return {top->function};
  for (const Place* loop : loops) {
    if (std::ranges::count(loops, loop) > 1) refuse(*loop, called(*loop), " is given twice");
    if (!loop->holds(*bottom) || loop->scope() != bottom->scope())
      refuse(*loop, called(*loop), " and ", called(*bottom), " must be in one nest of one block");
  }
  Places chain = bottom->loops();
  std::erase_if(chain, [&, top = top](const Place* loop) { return loop < top; });
  chain.push_back(bottom);
  for (size_t i = 1; i < chain.size(); ++i) require_only_child(*chain[i - 1], *chain[i]);
  for (const Place* block : bottom->blocks()) {
    for (const BlockAxis& axis : block->block()->axes) {
      if (axis.kind != AxisKind::Spatial && axis.kind != AxisKind::Reduce)
        refuse(*block, "the order of the axis ", axis.var->name,
               " matters, since it is neither spatial nor a reduction");
    }
    require_affine_axes(*block, *top);
    require_own_elements(*block);
  }

  size_t next = 0;
  for (const Place*& loop : chain) {
    if (contains(loops, loop)) loop = loops[next++];
  }
  for (const Place* block : bottom->blocks()) {
    const auto reduces = [&](const Place* loop) {
      return drives(*loop, *block->block(), AxisKind::Reduce);
    };
    const auto first = std::ranges::find_if(chain, reduces);
    require_each_term_once(*block, {first, chain.end()});
  }
  Stmt body = bottom->loop()->body;
  for (size_t i = chain.size(); i-- > 0;) {
    const For& loop = *chain[i]->loop();
    for (const Place* inner : std::views::drop(chain, static_cast<ptrdiff_t>(i))) {
      const Scalar var = inner->loop()->var;
      if (tir::mentions(loop.range.min, var) || tir::mentions(loop.range.extent, var))
        refuse(*chain[i], called(*chain[i]), " must stay inside ", called(*inner),
               ", on which its range depends");
    }
    body = like(loop, loop.var, body);
  }
  return {Edits().replace(*top, body).result()};
}

}  // namespace relax::schedule
