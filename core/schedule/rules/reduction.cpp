// For one sum, and perhaps a block that uses its result. Threads each add up a part, in registers,
// and then add those up together. Which loop they share depends on what lies side by side in memory.
//
//   along a row:     for i in blockIdx.x: for t in threadIdx.x: part[t] += A[i, k * 64 + t]
//   along a column:  for b in blockIdx.x: for x in threadIdx.x: for y in threadIdx.y:
//                        part[y, x] += A[k * 16 + y, b * 16 + x]
#include <bit>

#include "core/schedule/rules/preparing.h"
#include "core/schedule/rules/rules.h"

namespace relax::schedule {
namespace {

class Sharing {
 public:
  Sharing(Plan& plan, const SumAndConsumer& found)
      : plan_(plan), sum_(found.sum), consumer_(found.consumer) {
    const MemoryOrder& order = found.order;
    const Refs loops = plan.loops(sum_);
    const List<BlockAxis> axes = plan.node(sum_).axes;
    is_spread_ = consumer_ && spreads_result(plan.node(consumer_), plan.node(sum_));
    is_along_row = axes[order.steps.back().axis].kind == AxisKind::Reduce;
    Refs spatial;
    Refs reducing;
    Ref in_pack = nullptr;
    for (const auto [axis, pack] : order.steps) {
      const bool is_spatial = axes[axis].kind == AxisKind::Spatial;
      Ref loop = loops[axis];
      if (pack > 1) {
        const auto parts = plan.split(loop, {rest, pack});
        loop = parts[0];
        in_pack = parts[1];
      }
      if (is_spatial) spatial_steps_.push_back({axis, pack});
      (is_spatial ? spatial : reducing).push_back(loop);
    }
    // An axis of one step is in no index.
    if (spatial.empty()) spatial = {loops[0]};
    plan.reorder(spatial + reducing + Refs{in_pack ? in_pack : plan.add_unit_loop(sum_)});
    innermost_extent_ = axes[order.steps.back().axis].domain.extent;
    elements_ = plan.fuse(spatial);
    terms_ = plan.fuse(reducing);
  }

  void along_row(int64_t most_threads) {
    const auto count = as_int(plan_.extent(terms_)).value_or(most_threads);
    const auto threads = std::bit_floor(static_cast<uint64_t>(std::min(count, most_threads)));
    const auto [round, thread] = plan_.split(terms_, {rest, static_cast<int64_t>(threads)});
    const Ref parts = plan_.rfactor(thread);
    const Refs own = plan_.loops(parts);
    plan_.reorder({own[0], own[2], own[1]});
    plan_.bind(own[0], "blockIdx.x");
    plan_.bind(own[2], "threadIdx.x");
    plan_.unroll_inside(own[2], 256);
    const auto [sharers, element, in_pack] = finish_parts(parts, own[1], own[0]);
    plan_.reorder(Refs{element, sharers} + in_pack);
    plan_.bind(sharers, "threadIdx.x");
    if (const Refs loops = take_consumer(own[0]); is_spread_)
      plan_.bind(plan_.split(plan_.fuse(loops), {rest, static_cast<int64_t>(threads)})[1],
                 "threadIdx.x");
  }

  void along_column() {
    constexpr int64_t depth = 16;
    int64_t width = as_int(innermost_extent_) ? 16 : 1;
    while (width > 1 && innermost_extent_->int_value % width != 0) --width;
    plan_.split(elements_, {rest, width});
    const Ref parts = plan_.rfactor(plan_.split(terms_, {rest, depth})[1]);
    const Refs own = plan_.loops(parts);
    plan_.reorder({own[0], own[1], own[3], own[2]});
    plan_.bind(own[0], "blockIdx.x");
    plan_.bind(own[1], "threadIdx.x");
    plan_.bind(own[3], "threadIdx.y");
    const auto [sharers, element, in_pack] = finish_parts(parts, own[2], own[0]);
    plan_.reorder(Refs{element} + in_pack + Refs{sharers});
    plan_.bind(element, "threadIdx.x");
    plan_.bind(sharers, "threadIdx.y");
    if (!consumer_) return;
    const Ref outputs = plan_.fuse(take_consumer(own[0]));
    if (!is_spread_) return plan_.bind(plan_.split(outputs, {width, rest})[0], "threadIdx.x");
    const auto [round, x, y] = plan_.split(outputs, {rest, width, depth});
    plan_.bind(x, "threadIdx.x");
    plan_.bind(y, "threadIdx.y");
  }

  bool is_along_row;

 private:
  struct Total {
    Ref sharers;
    Ref element;
    Refs in_pack;
  };

  // Keeps the parts in registers, and moves the block that adds them up next to them.
  Total finish_parts(Ref parts, Ref rounds, Ref group) {
    plan_.set_scope(parts, "local");
    plan_.decompose_reduction(parts, rounds);
    const Refs own = plan_.reverse_compute_at(sum_, group);
    Refs elements(own.begin() + 1, own.end());
    const auto packed =
        std::ranges::find_if(spatial_steps_, [](auto step) { return step.pack > 1; });
    if (packed == spatial_steps_.end()) return {own[0], plan_.fuse(elements), {}};
    // Its loops are in the order of its axes.
    const Refs by_axis = std::exchange(elements, {});
    for (const MemoryOrder::Step& step : spatial_steps_) {
      elements.push_back(by_axis[std::ranges::count_if(
          spatial_steps_, [&](auto other) { return other.axis < step.axis; })]);
    }
    plan_.reorder(elements);
    Ref& loop = elements[packed - spatial_steps_.begin()];
    const auto [packs, in_pack] = plan_.split(loop, {rest, packed->pack});
    loop = packs;
    plan_.reorder(elements + Refs{in_pack});
    return {own[0], plan_.fuse(elements), {in_pack}};
  }

  // Gives its loops.
  Refs take_consumer(Ref group) {
    if (!consumer_) return {};
    Refs loops = plan_.reverse_compute_at(consumer_, group);
    plan_.set_scope(sum_, is_spread_ ? "shared" : "local");
    return loops;
  }

  Plan& plan_;
  Ref sum_;
  Ref consumer_;
  bool is_spread_;
  std::vector<MemoryOrder::Step> spatial_steps_;
  Scalar innermost_extent_;
  Ref elements_;
  Ref terms_;
};

}  // namespace

bool schedule_reduction(Plan& plan, const Target& target) {
  const auto found = as_sum_and_consumer(plan);
  if (!found) return false;
  const int64_t most_threads = is_cuda_not_webgpu(target) ? 1024 : 64;
  Sharing sharing(plan, *found);
  if (sharing.is_along_row) sharing.along_row(most_threads);
  if (!sharing.is_along_row) sharing.along_column();
  return true;
}

}  // namespace relax::schedule
