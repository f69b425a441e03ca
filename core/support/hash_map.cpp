#include "core/support/hash_map.h"

#include <algorithm>
#include <bit>

namespace relax {

void HashIndex::add(uint32_t hash, uint32_t position) {
  if (size_t{position} * 2 >= slots_.size()) {
    constexpr size_t fewest_slots = 16;
    // Growing costs a small table more than spare slots do.
    const size_t growth = slots_.size() < (1U << 14) ? 4 : 2;
    const std::vector<Slot> earlier =
        std::exchange(slots_, std::vector<Slot>(std::max(fewest_slots, slots_.size() * growth)));
    shift_ = static_cast<uint8_t>(32 - std::countr_zero(slots_.size()));
    for (const Slot& slot : earlier) {
      if (slot.position != absent) place(slot);
    }
  }
  place({hash, position});
}

void HashIndex::place(Slot slot) {
  size_t at = slot.hash >> shift_;
  while (slots_[at].position != absent) at = (at + 1) & (slots_.size() - 1);
  slots_[at] = slot;
}

}  // namespace relax
