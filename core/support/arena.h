// Nodes are immutable and live as long as the run that made them, so they are bump-allocated and
// freed all at once.
#pragma once

#include <cstddef>
#include <memory_resource>
#include <new>
#include <type_traits>

namespace relax {

using Arena = std::pmr::monotonic_buffer_resource;

// Sends this thread's node allocations to `arena` while it lives. Outside any scope they go to an
// arena that lasts as long as the process, which suits static records.
class ArenaScope {
 public:
  explicit ArenaScope(Arena& arena);
  ~ArenaScope();
  ArenaScope(const ArenaScope&) = delete;
  ArenaScope& operator=(const ArenaScope&) = delete;

 private:
  Arena* outer_;
};

void* arena_allocate(size_t size, size_t alignment);

template <typename Node>
const Node* make(const Node& node) {
  static_assert(std::is_trivially_destructible_v<Node>, "an arena runs no destructors");
  return new (arena_allocate(sizeof(Node), alignof(Node))) Node(node);
}

}  // namespace relax
