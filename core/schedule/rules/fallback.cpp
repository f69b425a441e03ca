// The plainest schedules for a GPU: each element of a result gets a thread, which reduces on its own.
//
//   for i, j, k in T.grid(64, 64, 8):    =>    for b in blockIdx.x(4): for t in threadIdx.x(1024):
//                                                  for k in range(8):
#include "core/schedule/rewriting.h"
#include "core/schedule/rules/preparing.h"
#include "core/schedule/rules/rules.h"

namespace relax::schedule {

namespace {

Refs innermost_blocks(Plan& plan, const Refs& blocks) {
  Refs found;
  for (const Ref block : blocks) {
    const bool is_innermost = plan.at(block).blocks().empty();
    found = found + (is_innermost ? Refs{block}
                                  : innermost_blocks(plan, plan.call("get_child_blocks", {block})));
  }
  return found;
}

}  // namespace

bool schedule_fallback(Plan& plan, const Target& target) {
  const Refs blocks = prepared_blocks(plan);
  for (const Ref block : blocks) {
    Refs spatial = loops_of_kind(plan, block, AxisKind::Spatial);
    const Refs reducing = loops_of_kind(plan, block, AxisKind::Reduce);
    if (spatial.empty()) spatial = {plan.add_unit_loop(reducing.empty() ? block : reducing[0])};
    plan.reorder(spatial + reducing);
    const auto [group, thread] = plan.split(plan.fuse(spatial), {rest, target.most_threads()});
    plan.bind(group, "blockIdx.x");
    plan.bind(thread, "threadIdx.x");
    if (!reducing.empty()) plan.decompose_reduction(block, reducing[0]);
  }
  return !blocks.empty();
}

// This one inlines nothing. Past a number of threads that fills a GPU, each takes several elements.
bool schedule_elements(Plan& plan, const Target& target) {
  constexpr int64_t most_groups = 256;
  const int64_t threads = target.most_threads();
  for (const Ref block : innermost_blocks(plan, plan.blocks())) {
    Refs loops = plan.loops(block);
    const auto is_bound = [&](Ref loop) { return !plan.at(loop).loop()->thread.empty(); };
    if (std::ranges::any_of(loops, is_bound)) continue;
    std::erase_if(loops, [&](Ref loop) {
      return !drives(plan.at(loop), plan.node(block), AxisKind::Spatial);
    });
    if (loops.empty()) {
      const Refs all = plan.loops(block);
      loops = {plan.add_unit_loop(all.empty() ? block : all[0])};
    }
    const Ref elements = plan.fuse(loops);
    const auto count = as_int(plan.extent(elements));
    if (count && *count <= most_groups * threads) {
      const auto [group, thread] = plan.split(elements, {rest, std::min(*count, threads)});
      plan.bind(group, "blockIdx.x");
      plan.bind(thread, "threadIdx.x");
      continue;
    }
    const auto [round, group, thread] = plan.split(elements, {rest, most_groups, threads});
    plan.reorder({group, thread, round});
    plan.bind(group, "blockIdx.x");
    plan.bind(thread, "threadIdx.x");
  }
  return true;
}

}  // namespace relax::schedule
