#pragma once

#include <utility>
#include <vector>

#include "core/support/hash_map.h"

namespace relax {

// A map whose changes are undone when the scope that made them ends.
template <typename Key, typename Value>
class ScopedMap {
 public:
  class Scope {
   public:
    explicit Scope(ScopedMap& map) : map_(map), mark_(map.changes_.size()) {}
    ~Scope() { map_.undo_to(mark_); }
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

   private:
    ScopedMap& map_;
    size_t mark_;
  };

  [[nodiscard]] Scope scope() { return Scope(*this); }

  void set(const Key& key, const Value& value) {
    uint32_t& latest = latest_.try_add(key, none).first;
    changes_.push_back({key, value, latest});
    latest = static_cast<uint32_t>(changes_.size() - 1);
  }

  // Null where there is none. It lasts until the next change.
  const Value* find(const Key& key) const {
    const uint32_t latest = value_or(latest_, key, none);
    return latest == none ? nullptr : &changes_[latest].value;
  }

  bool contains(const Key& key) const { return find(key) != nullptr; }

  // Latest first.
  std::vector<Key> keys() const {
    std::vector<Key> keys;
    for (auto change = changes_.rbegin(); change != changes_.rend(); ++change)
      keys.push_back(change->key);
    return keys;
  }

 private:
  static constexpr uint32_t none = UINT32_MAX;
  struct Change {
    Key key;
    Value value;
    uint32_t earlier;  // The change of this key that it hides.
  };

  void undo_to(size_t mark) {
    for (; changes_.size() > mark; changes_.pop_back())
      latest_[changes_.back().key] = changes_.back().earlier;
  }

  std::vector<Change> changes_;
  HashMap<Key, uint32_t> latest_;
};

// Gives a variable a value until the end of the C++ scope.
template <typename T>
class ScopedValue {
 public:
  ScopedValue(T& variable, std::type_identity_t<T> value)
      : variable_(variable), earlier_(std::exchange(variable, std::move(value))) {}
  ~ScopedValue() { variable_ = std::move(earlier_); }
  ScopedValue(const ScopedValue&) = delete;
  ScopedValue& operator=(const ScopedValue&) = delete;

 private:
  T& variable_;
  T earlier_;
};

// What `map` holds for `key`, or else `fallback`.
template <typename Map>
typename Map::mapped_type value_or(const Map& map, const typename Map::key_type& key,
                                   typename Map::mapped_type fallback = {}) {
  const auto entry = map.find(key);
  return entry == map.end() ? fallback : entry->second;
}

}  // namespace relax
