#pragma once

#include <optional>
#include <unordered_map>
#include <utility>
#include <vector>

namespace relax {

// A map whose changes are undone when the scope that made them ends.
template <typename Key, typename Value>
class ScopedMap {
 public:
  class Scope {
   public:
    explicit Scope(ScopedMap& map) : map_(map), mark_(map.undo_.size()) {}
    ~Scope() { map_.undo_to(mark_); }
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

   private:
    ScopedMap& map_;
    size_t mark_;
  };

  [[nodiscard]] Scope scope() { return Scope(*this); }

  void set(const Key& key, const Value& value) {
    const auto [entry, added] = entries_.try_emplace(key, value);
    undo_.emplace_back(key,
                       added ? std::nullopt : std::optional(std::exchange(entry->second, value)));
  }

  const Value* find(const Key& key) const {
    const auto entry = entries_.find(key);
    return entry == entries_.end() ? nullptr : &entry->second;
  }

  bool contains(const Key& key) const { return entries_.contains(key); }

  // Latest first.
  std::vector<Key> keys() const {
    std::vector<Key> keys;
    for (auto change = undo_.rbegin(); change != undo_.rend(); ++change)
      keys.push_back(change->first);
    return keys;
  }

 private:
  void undo_to(size_t mark) {
    for (; undo_.size() > mark; undo_.pop_back()) {
      const auto& [key, earlier] = undo_.back();
      if (earlier) {
        entries_.find(key)->second = *earlier;
      } else {
        entries_.erase(key);
      }
    }
  }

  std::unordered_map<Key, Value> entries_;
  std::vector<std::pair<Key, std::optional<Value>>> undo_;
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
