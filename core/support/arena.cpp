#include "core/support/arena.h"

#include <algorithm>
#include <utility>

namespace relax {
namespace {

// Blocks double up to this size, so that a small arena is cheap and a large one wastes little.
constexpr size_t largest_block = size_t{1} << 20;

thread_local Arena* scoped_arena = nullptr;

}  // namespace

Arena::~Arena() {
  for (const auto& [object, destroy] : owned_) destroy(object);
}

void* Arena::allocate(size_t size) {
  const size_t padded = (size + alignment - 1) / alignment * alignment;
  if (padded > spare_) return allocate_in_new_block(padded);
  spare_ -= padded;
  return std::exchange(next_, next_ + padded);
}

void* Arena::allocate_in_new_block(size_t size) {
  block_size_ = std::min(block_size_ * 2, largest_block);
  const bool stands_alone = size > block_size_ / 4;
  Block block(static_cast<std::byte*>(::operator new(stands_alone ? size : block_size_)));
  std::byte* start = blocks_.emplace_back(std::move(block)).get();
  bytes_ += stands_alone ? size : block_size_;
  if (!stands_alone) {
    next_ = start + size;
    spare_ = block_size_ - size;
  }
  return start;
}

ArenaScope::ArenaScope(Arena& arena) : outer_(std::exchange(scoped_arena, &arena)) {}

ArenaScope::~ArenaScope() { scoped_arena = outer_; }

Arena& current_arena() {
  if (scoped_arena) return *scoped_arena;
  static Arena process_arena;
  return process_arena;
}

void* arena_allocate(size_t size) {
  return (scoped_arena ? *scoped_arena : current_arena()).allocate(size);
}

}  // namespace relax
