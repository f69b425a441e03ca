#include "core/ops/index_map.h"

namespace relax::ops {
namespace {

// How many values `index` takes, counting from 0, where each of the map's variables has a size.
Scalar extent_of(const CallSite& site, Scalar index, const ScalarMap& sizes) {
  if (sizes.contains(index)) return sizes.at(index);
  if (is_int(index, 0)) return int_imm(1);
  if (is_literal_op(index, ScalarKind::FloorMod)) return cast(index->operands[1], dtypes::int64);
  if (is_literal_op(index, ScalarKind::FloorDiv)) {
    const Scalar whole = extent_of(site, index->operands[0], sizes);
    const int64_t block = index->operands[1]->int_value;
    const Scalar rounded_up = site.analyzer.proves_equal(floor_mod(whole, block), int_imm(0))
                                  ? whole
                                  : whole - floor_mod(whole, -block);
    return floor_div(rounded_up, block);
  }
  if (index->kind == ScalarKind::Add) {
    return extent_of(site, index->operands[0], sizes) + extent_of(site, index->operands[1], sizes) -
           1;
  }
  if (index->kind == ScalarKind::Mul) {
    const size_t scaled =
        any_node(index->operands[0], [&](Scalar node) { return sizes.contains(node); }) ? 0 : 1;
    return (extent_of(site, index->operands[scaled], sizes) - 1) * index->operands[1 - scaled] + 1;
  }
  site.unsupported(
      "was given the index ", index,
      ", which is not supported: an index map may reorder axes, split them with // and %, "
      "and join them with * and +");
}

}  // namespace

bool is_literal_op(Scalar index, ScalarKind kind) {
  return index->kind == kind && as_int(index->operands[1]).value_or(0) > 0;
}

ScalarMap bind_inputs(const IndexMap& map, Scalars values) {
  ScalarMap bound;
  for (size_t axis = 0; axis < values.size(); ++axis) bound[map.inputs[axis]] = values[axis];
  return bound;
}

std::vector<Scalar> mapped_shape(const CallSite& site, const IndexMap& map, Scalars shape) {
  const ScalarMap sizes = bind_inputs(map, shape);
  return map_each(map.outputs, [&](Scalar index) {
    return site.analyzer.simplify(extent_of(site, index, sizes));
  });
}

Preimage preimage(const CallSite& site, const IndexMap& map, Scalars shape, const Axes& position) {
  const auto counters = map_each(
      position, [](const Axis& axis) { return Counter{axis.var, {int_imm(0), axis.extent}}; });
  if (const auto found = relax::preimage(map, shape, counters, site.analyzer)) return *found;
  site.unsupported(
      "would have to invert its index map, which is not supported unless the map keeps every "
      "element, and only joins whole axes and cuts them into blocks of literal sizes");
}

}  // namespace relax::ops
