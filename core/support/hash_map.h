// A hash table for what is looked up at every binding. std::unordered_map allocates each entry,
// which there takes longer than the work itself.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <utility>
#include <vector>

namespace relax {

// Where each entry of a table is, by its hash. Tables of all types share this code.
class HashIndex {
 public:
  struct Slot {
    uint32_t hash;
    uint32_t number;  // Of the entry, from 1; 0 in a free slot.
  };

  // The slot of the entry that has `hash` and whose position `matches`, or else the free one where
  // that would go. There must be room for an entry.
  template <typename Matches>
  size_t place_of(uint32_t hash, Matches matches) const {
    for (size_t at = hash >> shift_;; at = (at + 1) & (slots.size() - 1)) {
      const Slot& slot = slots[at];
      if (slot.number == 0 || (slot.hash == hash && matches(slot.number - 1))) return at;
    }
  }
  void reserve(size_t entries) {
    if (entries * 2 > slots.size()) grow(entries);
  }

  std::vector<Slot> slots;  // A power of two of them, at most half in use.

 private:
  void grow(size_t entries);

  uint8_t shift_ = 0;  // Leaves as many of a hash's bits as number the slots.
};

// Entries are in the order that they were added. None is ever removed, and adding one may move the
// others.
template <typename Key, typename Value>
class HashMap {
 public:
  using Entry = std::pair<Key, Value>;

  // Null where there is none.
  const Value* find(const Key& key) const {
    if (entries_.empty()) return nullptr;
    const uint32_t number = index_.slots[place_of(key, hash_of(key))].number;
    return number == 0 ? nullptr : &entries_[number - 1].second;
  }
  bool contains(const Key& key) const { return find(key) != nullptr; }

  // Gives the key's value, and whether it is `value`, newly added.
  std::pair<Value&, bool> try_add(const Key& key, const Value& value = {}) {
    index_.reserve(entries_.size() + 1);
    const uint32_t hash = hash_of(key);
    HashIndex::Slot& slot = index_.slots[place_of(key, hash)];
    if (slot.number != 0) return {entries_[slot.number - 1].second, false};
    Value& added = entries_.emplace_back(key, value).second;
    slot = {hash, static_cast<uint32_t>(entries_.size())};
    return {added, true};
  }
  Value& operator[](const Key& key) { return try_add(key).first; }
  void reserve(size_t count) {
    index_.reserve(count);
    entries_.reserve(count);
  }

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
  size_t place_of(const Key& key, uint32_t hash) const {
    return index_.place_of(hash, [&](uint32_t position) {
      const Key& held = entries_[position].first;
      if constexpr (std::is_same_v<Key, std::string_view>) {
        // Names mostly share their letters, which then need no comparing.
        if (held.data() == key.data()) return held.size() == key.size();
      }
      return held == key;
    });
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
               const std::type_identity_t<Value>& fallback = {}) {
  const Value* value = map.find(key);
  return value ? *value : fallback;
}

}  // namespace relax
