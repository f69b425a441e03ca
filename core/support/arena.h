// Nodes are immutable and live as long as the run that made them, so they are bump-allocated and
// freed all at once.
#pragma once

#include <cstddef>
#include <memory>
#include <new>
#include <type_traits>
#include <utility>
#include <vector>

namespace relax {

class Arena {
 public:
  static constexpr size_t alignment = 8;

  Arena() = default;
  ~Arena();
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;

  void* allocate(size_t size);
  void destroy_at_end(void* object, void (*destroy)(void*)) {
    owned_.emplace_back(object, destroy);
  }
  size_t bytes() const { return bytes_ - spare_; }

 private:
  struct Free {
    void operator()(std::byte* block) const { ::operator delete(block); }
  };
  using Block = std::unique_ptr<std::byte, Free>;

  void* allocate_in_new_block(size_t size);

  std::vector<Block> blocks_;
  std::vector<std::pair<void*, void (*)(void*)>> owned_;
  size_t bytes_ = 0;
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

Arena& current_arena();
void* arena_allocate(size_t size);

template <typename Node>
const Node* make(const Node& node) {
  static_assert(std::is_trivially_destructible_v<Node>, "an arena runs no destructors");
  static_assert(alignof(Node) <= Arena::alignment);
  return new (arena_allocate(sizeof(Node))) Node(node);
}

// For what is no node: it may change, and may hold other memory.
template <typename T, typename... Parts>
T* make_object(Parts&&... parts) {
  static_assert(alignof(T) <= Arena::alignment);
  T* object = new (arena_allocate(sizeof(T))) T(std::forward<Parts>(parts)...);
  current_arena().destroy_at_end(object, [](void* owned) { static_cast<T*>(owned)->~T(); });
  return object;
}

}  // namespace relax
