// Cuts a loop into stretches that run one after the other, each in a block of its own.
//
//   for i in range(8): A[i] = 0    =>    for i0 in range(3): A[i0] = 0
//                                        for i1 in range(3, 8): A[i1] = 0

#include "core/ir/tir_rewriter.h"
#include "core/schedule/rewriting.h"

namespace relax::schedule {
namespace {

std::vector<int64_t> lengths_of(const std::vector<Scalar>& factors, const Place& loop) {
  const auto extent = as_int(loop.loop()->range.extent);
  if (!extent) refuse(loop, called(loop), " must have a constant extent");
  if (std::ranges::count(factors, Scalar()) > 1) fail("only one factor may be None");
  int64_t rest = *extent;
  std::vector<int64_t> lengths;
  for (const Scalar factor : factors) {
    if (factor && as_int(factor).value_or(0) <= 0)
      fail("a factor must be a constant above 0, but one is ", factor);
    rest -= lengths.emplace_back(factor ? factor->int_value : 0);
    if (rest <= 0)
      refuse(loop, "the factors must add up to less than the ", *extent, " steps of ",
             called(loop));
  }
  if (!contains(lengths, 0)) lengths.push_back(0);
  *std::ranges::find(lengths, 0) = rest;
  return lengths;
}

Stmt wrapped(Name name, Stmt body) {
  Block block{{}, name, {}, body};
  tir::with_outer_blocks(body, [&](const Block& inner) {
    block.origins = merge(block.origins, inner.origins);
    return &inner;
  });
  block.reads = block.writes = List<Region>();
  return make(block);
}

// The blocks get names and axes of their own, and list what all their instances touch.
Stmt for_stretch(Block block, Scalar var, Range range) {
  block.name = cat(block.name, "_", var->name);
  if (block.axes.empty()) {
    block.body = tir::with_outer_blocks(
        block.body, [&](const Block& inner) { return for_stretch(inner, var, range); });
    return make(block);
  }
  // An earlier partition has left regions that no longer mention the axes.
  if (block.body->as<Store>()) block = *with_fresh_regions(block)->as<Block>();
  VariableSpans everywhere;
  ScalarMap variables;
  block.axes = map_each(block.axes, [&](BlockAxis axis) {
    if (axis.value == var && axis.kind == AxisKind::Spatial) axis.domain = range;
    everywhere.set(axis.var, span_of(axis.domain, {}));
    variables[axis.var] = renamed(axis.var);
    return axis;
  });
  for (auto* regions : {&block.reads, &block.writes})
    *regions = map_each(**regions, [&](Region region) { return swept(region, everywhere); });
  return tir::substitute(make(block), variables);
}

Stmt stretch_of(const For& loop, Range range, size_t number) {
  const Scalar var = renamed(loop.var, cat(number));
  const Stmt body =
      tir::with_outer_blocks(tir::substitute(loop.body, {{loop.var, var}}),
                             [&](const Block& block) { return for_stretch(block, var, range); });
  return nest({{var, range}}, with_fresh_loops(body));
}

}  // namespace

Scheduled loop_partition(const Place& loop, const std::vector<Scalar>& factors) {
  require_plain_serial(loop);
  const For& old = *loop.loop();
  const std::vector<int64_t> lengths = lengths_of(factors, loop);
  const Places blocks = loop.blocks();
  if (blocks.empty()) refuse(loop, called(loop), " must have a block in it");
  const std::string prefix = cat(blocks[0]->block()->name, "_", old.var->name);
  std::vector<Stmt> made;
  std::vector<Stmt> parts;
  int64_t start = 0;
  for (const int64_t length : lengths) {
    const Range range{int_imm(std::exchange(start, start + length), old.var->dtype),
                      int_imm(length, old.var->dtype)};
    parts.push_back(
        wrapped(cat(prefix, made.size(), "_partition"), stretch_of(old, range, made.size())));
    made.push_back(parts.back()->as<Block>()->body);
  }
  return {Edits().replace(loop, wrapped(prefix + "_common", sequence(parts))).result(), made};
}

}  // namespace relax::schedule
