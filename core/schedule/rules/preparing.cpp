#include "core/schedule/rules/preparing.h"

#include "core/arith/affine.h"
#include "core/ir/scalar_ops.h"
#include "core/schedule/rewriting.h"
#include "core/support/sorting.h"
#include "core/tir/dependence.h"
#include "core/tir/footprint.h"

namespace relax::schedule {
namespace {

bool is_plain(const Place& block) {
  const Places loops = block.loops();
  const List<BlockAxis> axes = block.block()->axes;
  const auto is_bound_to = [](const Place* loop, const BlockAxis& axis) {
    return axis.value == loop->loop()->var && is_int(loop->loop()->range.min, 0);
  };
  return block.blocks().empty() && (loops.empty() || std::ranges::equal(loops, axes, is_bound_to));
}

// One spatial axis stays or is added, so that there is something to bind to a block of threads.
void drop_unit_axes(Plan& plan, Ref block) {
  const List<BlockAxis> axes = plan.node(block).axes;
  const Attr map = axis_map(axes, [&](Scalars inputs) {
    std::vector<Scalar> kept;
    bool has_spatial = false;
    for (size_t i = 0; i < axes.size(); ++i) {
      if (is_int(axes[i].domain.extent, 1)) continue;
      kept.push_back(inputs[i]);
      has_spatial = has_spatial || axes[i].kind == AxisKind::Spatial;
    }
    if (!has_spatial) kept.insert(kept.begin(), int_imm(0));
    return kept;
  });
  plan.call("transform_block_layout", {block, map});
}

// Into consumers first, and only then into producers.
void inline_all(Plan& plan, Refs& blocks) {
  const auto take_first = [&](FunctionRef<bool(Ref)> inlines) {
    const auto found = std::ranges::find_if(
        blocks, [&](Ref block) { return !is_reduction(plan.node(block)) && inlines(block); });
    if (found == blocks.end()) return false;
    blocks.erase(found);
    return true;
  };
  const auto forwards = [&](Ref block) {
    return !tir::is_output(plan.at(block)) && plan.attempt("compute_inline", {block});
  };
  const auto backwards = [&](Ref block) {
    const Places producers = tir::producers_of(plan.at(block));
    return producers.size() == 1 && !producers[0]->block()->init &&
           plan.attempt("reverse_compute_inline", {block});
  };
  while (take_first(forwards) || take_first(backwards)) {
  }
}

}  // namespace

bool is_cuda_not_webgpu(const Target& target) {
  if (target.kind() != "cuda" && target.kind() != "webgpu")
    unsupported("this rule is not supported for ", target.kind(), ", but for cuda and webgpu");
  return target.kind() == "cuda";
}

bool is_reduction(const Block& block) {
  return std::ranges::any_of(block.axes, [](const BlockAxis& axis) {
    return axis.kind == AxisKind::Reduce && !is_int(axis.domain.extent, 1);
  });
}

size_t count_reductions(const Place& root) {
  return std::ranges::count_if(root.blocks(),
                               [](const Place* block) { return is_reduction(*block->block()); });
}

std::vector<Scalar> axes_in(const Region& region, const Block& block) {
  std::vector<Scalar> found;
  for (const BlockAxis& axis : block.axes) {
    if (std::ranges::any_of(region.ranges,
                            [&](Range range) { return tir::mentions(range.min, axis.var); }))
      found.push_back(axis.var);
  }
  return found;
}

Attr axis_map(List<BlockAxis> axes, FunctionRef<std::vector<Scalar>(Scalars inputs)> outputs) {
  size_t count = 0;
  const Scalars inputs = map_each(
      axes, [&](const BlockAxis& axis) { return scalar_var(cat("i", count++), axis.var->dtype); });
  return IndexMap{inputs, outputs(inputs)};
}

Refs prepared_blocks(Plan& plan) {
  if (!std::ranges::all_of(plan.root().blocks(), [](const Place* at) { return is_plain(*at); }))
    return {};
  Refs blocks = plan.blocks();
  for (const Ref block : blocks) {
    if (!plan.at(block).loops().empty()) drop_unit_axes(plan, block);
  }
  inline_all(plan, blocks);
  return blocks;
}

Refs loops_of_kind(Plan& plan, Ref block, AxisKind kind) {
  const Refs all = plan.loops(block);
  Refs chosen;
  for (size_t i = 0; i < all.size(); ++i) {
    if (plan.node(block).axes[i].kind == kind) chosen.push_back(all[i]);
  }
  return chosen;
}

std::optional<MemoryOrder> memory_order(const Block& block) {
  if (block.reads->empty()) return std::nullopt;
  const Region& widest = *std::ranges::max_element(
      *block.reads, {}, [&](const Region& region) { return axes_in(region, block).size(); });
  const Analyzer facts;
  AffineReader reader(tir::counters_of(block.axes), {}, facts);
  MemoryOrder order;
  for (const Range range : widest.ranges) {
    auto sum = reader.read(range.min);
    if (!sum || !is_int(facts.simplify(sum->offset), 0)) return std::nullopt;
    sort_by(sum->digits, [](const Digit& digit) { return -as_int(digit.scale).value_or(1 << 30); });
    for (const Digit& digit : sum->digits) {
      const auto axis = static_cast<size_t>(
          std::ranges::find(block.axes, digit.number, &BlockAxis::var) - block.axes.begin());
      if (axis == block.axes.size() || !as_int(digit.unit) ||
          std::ranges::count(order.steps, axis, &MemoryOrder::Step::axis) > 0)
        return std::nullopt;
      order.steps.push_back({axis, digit.unit->int_value});
    }
  }
  const auto packs = std::ranges::count_if(order.steps, [](auto step) { return step.pack > 1; });
  return order.steps.empty() || packs > 1 ? std::nullopt : std::optional(order);
}

std::optional<SumAndConsumer> as_sum_and_consumer(Plan& plan) {
  if (count_reductions(plan.root()) != 1) return std::nullopt;
  const Refs blocks = prepared_blocks(plan);
  if (blocks.empty() || blocks.size() > 2 || plan.at(blocks[0]).loops().empty())
    return std::nullopt;
  const Block& sum = plan.node(blocks[0]);
  const auto order = memory_order(sum);
  const auto counts = [](const BlockAxis& axis) { return !is_int(axis.domain.extent, 1); };
  if (!is_reduction(sum) || !is_sum(sum) || !order ||
      std::ssize(order->steps) != std::ranges::count_if(sum.axes, counts))
    return std::nullopt;
  return SumAndConsumer{blocks[0], blocks.size() > 1 ? blocks[1] : nullptr, *order};
}

int64_t largest_factor(Scalar size, std::initializer_list<int64_t> candidates, int64_t times) {
  for (const int64_t factor : candidates) {
    if (as_int(size) && size->int_value % (factor * times) == 0) return factor;
  }
  return 1;
}

bool spreads_result(const Block& consumer, const Block& producer) {
  const auto counted_axes = std::ranges::count_if(
      consumer.axes, [](const BlockAxis& axis) { return !is_int(axis.domain.extent, 1); });
  return std::ranges::any_of(*consumer.reads, [&](const Region& region) {
    return tir::writes(producer, region.buffer) &&
           (counted_axes == 0 || std::ssize(axes_in(region, consumer)) < counted_axes);
  });
}

}  // namespace relax::schedule
