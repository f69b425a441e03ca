// Nodes are immutable and live as long as the run that made them, so they are bump-allocated and
// freed all at once.
#pragma once

#include <cstddef>
#include <memory>
#include <new>
#include <type_traits>
#include <vector>

namespace relax {

class Arena {
 public:
  static constexpr size_t alignment = 8;

  Arena() = default;
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;

  void* allocate(size_t size);

 private:
  struct Free {
    void operator()(std::byte* block) const { ::operator delete(block); }
  };
  using Block = std::unique_ptr<std::byte, Free>;

  void* allocate_in_new_block(size_t size);

  std::vector<Block> blocks_;
  size_t block_size_ = 1024;
  std::byte* next_ = nullptr;
  size_t spare_ = 0;  // Bytes from `next_` on.
};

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

void* arena_allocate(size_t size);

template <typename Node>
const Node* make(const Node& node) {
  static_assert(std::is_trivially_destructible_v<Node>, "an arena runs no destructors");
  static_assert(alignof(Node) <= Arena::alignment);
  return new (arena_allocate(sizeof(Node))) Node(node);
}

}  // namespace relax
