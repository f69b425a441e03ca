#include "core/support/arena.h"

#include <utility>

namespace relax {
namespace {

thread_local Arena* current_arena = nullptr;

}  // namespace

ArenaScope::ArenaScope(Arena& arena) : outer_(std::exchange(current_arena, &arena)) {}

ArenaScope::~ArenaScope() { current_arena = outer_; }

void* arena_allocate(size_t size, size_t alignment) {
  if (current_arena) return current_arena->allocate(size, alignment);
  static Arena process_arena;
  return process_arena.allocate(size, alignment);
}

}  // namespace relax
