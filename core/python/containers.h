// The built-in objects that hold other values.
#pragma once

#include "core/python/value.h"
#include "core/support/hash_map.h"

namespace relax::python {

struct ListObject final : MutableObject {
  explicit ListObject(Values items) : items(std::move(items)) {}
  std::string_view class_name() const override { return "list"; }
  void for_each_part(FunctionRef<void(const Value&)> visit) const override {
    for (const Value& item : items) visit(item);
  }

  Values items;
};

// The same on every platform, since a script can print it.
uint32_t hash_of_text(std::string_view text);

// Keys stay in the order that they were added in. A set is a Dict of its items.
class Dict final : public MutableObject {
 public:
  struct Entry {
    Value key;
    Value value;
    uint32_t hash;
    uint32_t earlier = 0;  // The number, from 1, of the entry before it in its bucket.
    bool is_removed = false;
  };

  explicit Dict(std::string_view type = "dict") : type_(type) {}
  std::string_view class_name() const override { return type_; }
  std::string describe() const override { return is_set() ? "a set" : "a dictionary"; }
  void for_each_part(FunctionRef<void(const Value&)> visit) const override;
  // A class's own tables are of the type mappingproxy.
  void forget(Unknown& cause) override {
    if (type_ != "frozenset" && type_ != "mappingproxy") unknown = &cause;
  }
  bool is_set() const { return type_.ends_with("set"); }

  // Null where there is none. It lasts until the next change.
  Value* find(Interpreter& python, const Value& key);
  void set(Interpreter& python, const Value& key, const Value& value);
  std::optional<Value> remove(Interpreter& python, const Value& key);
  // The same for a string, which needs no interpreter. A new key is not copied.
  Value* find(std::string_view key) { return find(key, hash_of_text(key)); }
  Value* find(std::string_view key, uint32_t hash);
  void set(std::string_view key, const Value& value);
  // A key that is not there yet.
  void add(uint32_t hash, const Value& key, const Value& value);
  void clear();

  size_t size() const { return size_; }
  std::vector<Entry> entries() const;
  // The first that is not removed, from `position` on, which moves past it. Null at the end.
  const Entry* next(size_t& position) const;
  // There must be one.
  const Entry& last() const { return entries_.back(); }

  Value make_missing;  // Of a defaultdict.

 private:
  uint32_t first_in_bucket(uint32_t hash) const;
  Entry* entry_of(Interpreter& python, const Value& key, uint32_t hash);
  void link(size_t position);

  std::string_view type_;
  std::vector<Entry> entries_;     // The last is never a removed one.
  std::vector<uint32_t> buckets_;  // The number of the latest entry of each.
  size_t size_ = 0;
};

// What a dictionary's `keys`, `values` or `items` gives.
struct DictView final : Object {
  enum class Part : uint8_t { Keys, Values, Items };

  DictView(Dict& dict, Part part) : dict(&dict), part(part) {}
  std::string_view class_name() const override {
    return std::array{"dict_keys", "dict_values", "dict_items"}[static_cast<size_t>(part)];
  }
  void for_each_part(FunctionRef<void(const Value&)> visit) const override {
    dict->for_each_part(visit);
  }

  Dict* dict;
  Part part;
};

struct RangeObject final : Object {
  RangeObject(int64_t start, int64_t stop, int64_t step) : start(start), stop(stop), step(step) {}
  std::string_view class_name() const override { return "range"; }
  uint64_t size() const;
  int64_t at(uint64_t index) const {
    return static_cast<int64_t>(static_cast<uint64_t>(start) + index * static_cast<uint64_t>(step));
  }

  int64_t start;
  int64_t stop;
  int64_t step;
};

// `start:stop:step`, of which each may be None.
struct Slice final : Object {
  explicit Slice(const std::array<Value, 3>& bounds) : bounds(bounds) {}
  std::string_view class_name() const override { return "slice"; }
  // The positions that it takes from a sequence of `size` items.
  RangeObject positions(int64_t size) const;

  std::array<Value, 3> bounds;
};

}  // namespace relax::python
