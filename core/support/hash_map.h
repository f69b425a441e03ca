// A hash table for what is looked up at every binding. std::unordered_map allocates each entry,
// which there takes longer than the work itself.
#pragma once

#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

namespace relax {

// Where each entry of a table is, by its hash. Tables of all types share this code.
class HashIndex {
 public:
  static constexpr uint32_t absent = UINT32_MAX;

  // The position that was added under `hash` and that `matches`, or else `absent`.
  template <typename Matches>
  uint32_t find(uint32_t hash, Matches matches) const {
    if (slots_.empty()) return absent;
    for (size_t at = hash >> shift_;; at = (at + 1) & (slots_.size() - 1)) {
      const Slot& slot = slots_[at];
      if (slot.position == absent || (slot.hash == hash && matches(slot.position)))
        return slot.position;
    }
  }
  // Positions are added in order, from 0.
  void add(uint32_t hash, uint32_t position);

 private:
  struct Slot {
    uint32_t hash = 0;
    uint32_t position = absent;
  };
  void place(Slot slot);

  std::vector<Slot> slots_;  // A power of two of them, at most half in use.
  uint8_t shift_ = 0;        // Leaves as many of a hash's bits as number the slots.
};

// Entries are in the order that they were added. None is ever removed, and adding one may move the
// others.
template <typename Key, typename Value>
class HashMap {
 public:
  using Entry = std::pair<Key, Value>;

  // Null where there is none.
  const Value* find(const Key& key) const {
    const uint32_t position = position_of(key, hash_of(key));
    return position == HashIndex::absent ? nullptr : &entries_[position].second;
  }
  bool contains(const Key& key) const { return find(key) != nullptr; }

  // Gives the key's value, and whether it is `value`, newly added.
  std::pair<Value&, bool> try_add(const Key& key, const Value& value = {}) {
    const uint32_t hash = hash_of(key);
    const uint32_t position = position_of(key, hash);
    if (position != HashIndex::absent) return {entries_[position].second, false};
    index_.add(hash, static_cast<uint32_t>(entries_.size()));
    return {entries_.emplace_back(key, value).second, true};
  }
  Value& operator[](const Key& key) { return try_add(key).first; }

  size_t size() const { return entries_.size(); }
  bool empty() const { return entries_.empty(); }
  auto begin() const { return entries_.begin(); }
  auto end() const { return entries_.end(); }

 private:
  // Multiplying by the golden ratio stirs every bit into the high ones, which choose the slot.
  static uint32_t hash_of(const Key& key) {
    constexpr uint32_t golden_ratio = 0x9e3779b1;
    if constexpr (std::is_pointer_v<Key>) {
      return static_cast<uint32_t>(reinterpret_cast<uintptr_t>(key) / 4) * golden_ratio;
    } else {
      return static_cast<uint32_t>(std::hash<Key>()(key)) * golden_ratio;
    }
  }
  uint32_t position_of(const Key& key, uint32_t hash) const {
    return index_.find(hash, [&](uint32_t position) { return entries_[position].first == key; });
  }

  std::vector<Entry> entries_;
  HashIndex index_;
};

template <typename Key>
class HashSet {
 public:
  // False where it was there already.
  bool insert(const Key& key) { return keys_.try_add(key).second; }
  bool contains(const Key& key) const { return keys_.contains(key); }

 private:
  HashMap<Key, bool> keys_;
};

// What `map` holds for `key`, or else `fallback`.
template <typename Key, typename Value>
Value value_or(const HashMap<Key, Value>& map, const std::type_identity_t<Key>& key,
               std::type_identity_t<Value> fallback = {}) {
  const Value* value = map.find(key);
  return value ? *value : fallback;
}

}  // namespace relax
