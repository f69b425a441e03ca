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

// Whether `value` is `total` with terms added, or the like, so that their order does not matter.
bool accumulates(Scalar value, Scalar total, std::optional<ScalarKind> outer = {}) {
  using enum ScalarKind;
  if (value->kind == Cast) return accumulates(value->operands[0], total, outer);
  if (value->kind < Add || value->kind > Max) return true;
  const ScalarKind kind = value->kind == Sub ? Add : value->kind;
  const auto has_total = [&](size_t side) {
    return any_node(value->operands[side], [&](Scalar part) { return same(part, total); });
  };
  return has_total(0) != has_total(1) && outer.value_or(kind) == kind &&
         (kind == Add || kind == Mul || kind >= Min) && (value->kind != Sub || has_total(0)) &&
         accumulates(value->operands[has_total(0) ? 0 : 1], total, kind);
}

// Loops that count the elements and their terms together decide which term an element gets first.
void require_init_comes_first(const Place& block, Places reducing) {
  Block plain = *block.block();
  const Analyzer facts = tir::facts_at(block);
  plain.axes = map_each(plain.axes, [&](BlockAxis axis) {
    axis.value = facts.simplify(axis.value);
    return axis;
  });
  std::erase_if(reducing, [&](const Place* loop) {
    return is_int(loop->loop()->range.extent, 1) || !drives(*loop, plain, AxisKind::Spatial) ||
           !drives(*loop, plain, AxisKind::Reduce);
  });
  if (plain.init && !std::ranges::is_sorted(reducing))
    refuse(block, called(*reducing[0]), " and ", called(*reducing[1]),
           " both count elements and terms of ", called(block),
           ", so its T.init() could come after a term; reorder before fuse");
}

}  // namespace

Scheduled reorder(const Places& loops) {
  if (loops.empty()) fail("there must be at least one loop");
  const auto [top, bottom] = std::ranges::minmax(loops);
  if (loops.size() == 1) return {top->function};
  require_each_once(loops);
  for (const Place* loop : loops) {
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
    Places reducing = chain;
    std::erase_if(reducing, std::not_fn(reduces));
    const auto* store = block->block()->body->as<Store>();
    if (store && !std::ranges::is_sorted(reducing) &&
        !accumulates(store->value, load(store->buffer, store->indices)))
      refuse(*block, "the order of the terms matters to ", called(*block),
             ", which is no plain sum, product, minimum or maximum");
    require_init_comes_first(*block, reducing);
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
