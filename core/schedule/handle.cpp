#include "core/schedule/primitives.h"

namespace relax::schedule {

Handle Handle::of(Stmt stmt) {
  if (const auto* loop = stmt->as<For>()) return {true, loop->var, loop->var->name};
  const Block& block = *stmt->as<Block>();
  return {false, block.axes.empty() ? Scalar() : block.axes[0].var, block.name};
}

const Place* Handle::find_in(const Place& root) const {
  Places namesakes;
  for (const Place& place : root.subtree()) {
    if (is_loop && place.loop() && place.loop()->var == var) return &place;
    if (is_loop || !place.block()) continue;
    if (std::ranges::count(place.block()->axes, var, &BlockAxis::var) > 0) return &place;
    if (place.block()->name == name) namesakes.push_back(&place);
  }
  return namesakes.size() == 1 ? namesakes[0] : nullptr;
}

}  // namespace relax::schedule
