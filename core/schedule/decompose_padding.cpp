// Makes a block that pads two, neither of which has a choice to make for each element.
//
//   for i in range(8):                                 for i in range(8): P[i] = 0
//       P[i] = A[i - 1] if 1 <= i < 7 else 0     =>    for i in range(6): P[i + 1] = A[i]
#include <ranges>

#include "core/schedule/rewriting.h"
#include "core/tir/accesses.h"

namespace relax::schedule {
namespace {

// The part of each axis in which the condition holds.
std::vector<Range> inside_of(const Place& block, Scalar condition) {
  const List<BlockAxis> axes = block.block()->axes;
  std::vector<Range> ranges = map_each(axes, [](const BlockAxis& axis) { return axis.domain; });
  const Analyzer facts = tir::facts_at(block);
  for (const Scalar part : conjuncts_of(facts.simplify(condition))) {
    const bool compares = part->kind == ScalarKind::Less || part->kind == ScalarKind::LessEqual;
    const bool is_start = compares && part->operands[0]->kind == ScalarKind::Int;
    const auto* axis = std::ranges::find(
        axes, compares ? part->operands[is_start ? 1 : 0] : Scalar(), &BlockAxis::var);
    const Scalar limit = axis == axes.end() ? Scalar() : part->operands[is_start ? 0 : 1];
    if (!limit || !as_int(limit))
      refuse(block, "the condition must compare axes with constants, but has ", part);
    Range& range = ranges[axis - axes.begin()];
    const Scalar bound = (part->kind == ScalarKind::Less) == is_start ? limit + 1 : limit;
    const Scalar end =
        is_start ? range.min + range.extent : minimum(range.min + range.extent, bound);
    if (is_start) range.min = maximum(range.min, bound);
    range.extent = facts.simplify(end - range.min);
  }
  return ranges;
}

}  // namespace

Scheduled decompose_padding(const Place& block, const Place& loop) {
  const Block& old = *block.block();
  Places loops = block.loops();
  if (!contains(loops, &loop)) refuse(loop, called(loop), " must be around ", called(block));
  std::erase_if(loops, [&](const Place* outer) { return outer < &loop; });
  for (size_t i = 0; i < loops.size(); ++i)
    require_only_child(*loops[i], i + 1 < loops.size() ? *loops[i + 1] : block);
  require_complete(block, require_scope(block));
  const auto* store = old.body->as<Store>();
  if (!store || !is_call(store->value, intrinsics::if_then_else) ||
      !store->value->operands[2]->operands.empty() || store->value->operands[2]->has_vars)
    refuse(block, called(block), " must store T.if_then_else(inside, value, constant)");
  const Scalars choice = store->value->operands;
  const std::vector<Range> inside = inside_of(block, choice[0]);

  Block fill = old;
  fill.name = cat(old.name, "_pad_const");
  fill.body = make(Store{{}, store->buffer, store->indices, choice[2]});
  ScalarMap fresh;
  for (const BlockAxis& axis : old.axes) fresh[axis.var] = renamed(axis.var);
  Stmt filling = tir::substitute(with_fresh_regions(fill), fresh);

  Block copy = old;
  ScalarMap shifted;
  ScalarMap extents;
  std::vector<Scalar> conditions = conjuncts_of(old.predicate);
  Analyzer facts = tir::facts_at(block);
  copy.axes = map_each(old.axes, [&](BlockAxis axis) {
    const Range range = inside[shifted.size()];
    shifted[axis.var] = axis.var + range.min;
    const bool has_own_loop = !old.predicate && std::ranges::any_of(loops, [&](const Place* each) {
      return each->loop()->var == axis.value &&
             same(each->loop()->range.extent, axis.domain.extent);
    });
    if (has_own_loop) extents[axis.value] = range.extent;
    for (const Scalar bound : {range.min <= axis.value, axis.value < range.min + range.extent}) {
      if (!has_own_loop && !facts.proves(bound)) conditions.push_back(bound);
    }
    if (!has_own_loop) axis.value = axis.value - range.min;
    axis.domain = {int_imm(0, range.min->dtype), range.extent};
    return axis;
  });
  copy.predicate = conjunction(conditions);
  copy.body = tir::substitute(make(Store{{}, store->buffer, store->indices, choice[1]}), shifted);
  copy.body = tir::simplified(copy.body, tir::facts_at(block.root()));
  Stmt copying = with_fresh_regions(copy);

  for (const Place* each : std::views::reverse(loops)) {
    For own = *each->loop();
    filling = like(own, own.var, filling);
    own.range.extent = value_or(extents, own.var, own.range.extent);
    copying = like(own, own.var, copying);
  }
  filling = with_fresh_loops(filling);
  return {Edits().replace(loop, sequence({filling, copying})).result(), {innermost(filling)}};
}

}  // namespace relax::schedule
