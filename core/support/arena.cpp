#include "core/support/arena.h"

#include <algorithm>
#include <utility>

namespace relax {
namespace {

// Blocks double up to this size, so that a small arena is cheap and a large one wastes little.
constexpr size_t largest_block = size_t{1} << 20;

thread_local Arena* current_arena = nullptr;

}  // namespace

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
  if (!stands_alone) {
    next_ = start + size;
    spare_ = block_size_ - size;
  }
  return start;
}

ArenaScope::ArenaScope(Arena& arena) : outer_(std::exchange(current_arena, &arena)) {}

ArenaScope::~ArenaScope() { current_arena = outer_; }

void* arena_allocate(size_t size) {
  if (current_arena) return current_arena->allocate(size);
  static Arena process_arena;
  return process_arena.allocate(size);
}

}  // namespace relax
