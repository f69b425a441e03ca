// Gives a block other axes, and a loop for each of them. The buffers stay as they are.
//
//   for i, j in T.grid(3, 4): A[i, j] = 0    =>    for ax0 in range(12): A[ax0 // 4, ax0 % 4] = 0

#include "core/schedule/rewriting.h"

namespace relax::schedule {
namespace {

AxisKind kind_of(Scalar value, const Place& block) {
  std::optional<AxisKind> kind;
  for (const BlockAxis& axis : block.block()->axes) {
    if (!tir::mentions(value, axis.var)) continue;
    if (kind && kind != axis.kind)
      refuse(block, "the new axis ", value, " must not mix spatial axes with those of a reduction");
    kind = axis.kind;
  }
  return kind.value_or(AxisKind::Spatial);
}

}  // namespace

Scheduled transform_block_layout(const Place& block, const IndexMap& map) {
  Block node = *block.block();
  require_map_of_axes(block, map);
  const Places loops = block.loops();
  require_a_loop_for_each_axis(block);
  Analyzer facts = tir::facts_at(block);
  const Scalars values =
      image_of(map, map_each(node.axes, [](const BlockAxis& axis) { return axis.var; }));
  AffineReader reader(tir::counters_of(node.axes), {}, facts);
  if (!reader.is_one_to_one(values))
    refuse(block, "the map must only split, fuse and reorder the axes, and drop none");

  const std::vector<AffineSum> sums = reader.read_independent(values).value();
  std::vector<Counter> counters;
  std::vector<BlockAxis> axes;
  for (const AffineSum& sum : sums) {
    const Range range = reader.range_of(sum);
    const size_t position = axes.size();
    counters.push_back({scalar_var(cat("ax", position), range.extent->dtype), range});
    axes.push_back({scalar_var(cat("v", position), range.extent->dtype), range,
                    kind_of(values[position], block), counters.back().var});
    facts.bind(axes.back().var, range);
  }
  const auto points = [](List<BlockAxis> all) {
    return product_of(map_each(all, [](const BlockAxis& axis) { return axis.domain.extent; }));
  };
  if (!facts.proves_equal(points(axes), points(node.axes)))
    refuse(block, "the map must split axes by factors that divide them");

  ScalarMap old_axes =
      reader.inverse(values, map_each(axes, [](const BlockAxis& axis) { return axis.var; }));
  for (auto& [axis, value] : old_axes) value = is_var(value) ? value : facts.simplify(value);
  node.axes = {};
  node = *tir::substitute(make(node), old_axes)->as<Block>();
  node.axes = axes;
  // An index that is clamped stays as it is written.
  AffineReader new_axes(tir::counters_of(axes), {}, facts);
  const Stmt made =
      tir::with_elements_moved(make(node), facts, [&](Scalar element, const Analyzer& here) {
        return with_operands(element, rewrite_each(element->operands, [&](Scalar index) {
                               if (index->kind == ScalarKind::Min || index->kind == ScalarKind::Max)
                                 return index;
                               const bool is_by_size = index->kind == ScalarKind::FloorMod &&
                                                       !as_int(index->operands[1]);
                               return here.simplify(is_by_size ? new_axes.tidied(index) : index);
                             }));
      });
  return {Edits().replace(loops.empty() ? block : *loops[0], nest(counters, made)).result()};
}

}  // namespace relax::schedule
