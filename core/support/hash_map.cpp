#include "core/support/hash_map.h"

#include <algorithm>
#include <bit>

namespace relax {

void HashIndex::grow(size_t entries) {
  constexpr size_t fewest_slots = 16;
  // Growing costs a small table more than spare slots do.
  const size_t growth = slots.size() < (1U << 14) ? 4 : 2;
  const size_t count = std::max({fewest_slots, slots.size() * growth, std::bit_ceil(entries * 2)});
  const std::vector<Slot> earlier = std::exchange(slots, std::vector<Slot>(count));
  shift_ = static_cast<uint8_t>(32 - std::countr_zero(count));
  for (const Slot& slot : earlier) {
    if (slot.number != 0) slots[place_of(slot.hash, [](uint32_t) { return false; })] = slot;
  }
}

}  // namespace relax
