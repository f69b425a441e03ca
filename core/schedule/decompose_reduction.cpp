// Makes the `init` of a reduction a block of its own, before a loop.
//
//   for i, k in T.grid(4, 8):                 for i in range(4):
//       with T.init(): B[i] = 0        =>         B[i] = 0
//       B[i] += A[i, k]                           for k in range(8): B[i] += A[i, k]

#include <ranges>

#include "core/ir/tir_rewriter.h"
#include "core/schedule/rewriting.h"

namespace relax::schedule {

Scheduled decompose_reduction(const Place& block, const Place& loop) {
  const Block& old = *block.block();
  const Places loops = block.loops();
  if (!contains(loops, &loop)) refuse(loop, called(loop), " must be around ", called(block));
  require_reduction(block, require_scope(block));
  for (const Place* outer : loops) {
    if (!outer->loop()->thread.empty() && drives(*outer, old, AxisKind::Reduce))
      refuse(*outer, "the threads of ", called(*outer),
             " reduce together, which needs the T.init(); use rfactor first");
    if (outer < &loop && drives(*outer, old, AxisKind::Reduce))
      refuse(*outer, called(*outer),
             " reduces, so the initial value would be set again in each of its steps; "
             "choose that loop or one around it");
  }

  require_each_term_once(block, {std::ranges::find(loops, &loop), loops.end()});

  Block init{{}, cat(old.name, "_init"), {}, old.init};
  init.origins = old.origins;
  init.annotations = old.annotations;
  ScalarMap variables;
  std::vector<BlockAxis> axes;
  for (const BlockAxis& axis : old.axes) {
    if (axis.kind == AxisKind::Spatial) axes.push_back(axis);
    variables[axis.var] = axis.kind == AxisKind::Spatial ? renamed(axis.var) : axis.domain.min;
  }
  init.axes = axes;
  std::vector<Scalar> conditions = conjuncts_of(old.predicate);
  Places copied;
  for (const Place* inner : loops) {
    const Scalar var = inner->loop()->var;
    if (inner < &loop) continue;
    if (drives(*inner, old, AxisKind::Spatial)) {
      copied.push_back(inner);
      variables[var] = renamed(var, "_init");
    } else {
      std::erase_if(conditions, [&](Scalar condition) { return tir::mentions(condition, var); });
    }
  }
  init.predicate = conjunction(conditions);
  init.reads = with_fresh_regions(init)->as<Block>()->reads;
  init.writes = old.writes;
  Stmt stage = make(init);
  for (const Place* inner : std::views::reverse(copied))
    stage = like(*inner->loop(), inner->loop()->var, stage);
  stage = tir::substitute(stage, variables);

  const auto to_update = [&](Block& update) {
    update.name = cat(old.name, "_update");
    update.init = nullptr;
    std::vector<Region> reads = old.writes->to_vector();
    std::ranges::copy_if(*old.reads, std::back_inserter(reads),
                         [&](const Region& region) { return !tir::writes(old, region.buffer); });
    update.reads = reads;
  };
  return {Edits().edit<Block>(block, to_update).insert_before(loop, stage).result(),
          {innermost(stage)}};
}

}  // namespace relax::schedule
