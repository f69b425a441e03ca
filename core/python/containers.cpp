#include "core/python/containers.h"

#include <bit>

#include "core/python/interpreter.h"
#include "core/python/operators.h"

namespace relax::python {
namespace {

// `buckets` is a power of two.
size_t bucket_of(uint32_t hash, size_t buckets) {
  constexpr uint32_t golden_ratio = 0x9e3779b1;
  const uint32_t stirred = hash * golden_ratio;
  return static_cast<size_t>((uint64_t{stirred} * buckets) >> 32);
}

}  // namespace

uint32_t hash_of_text(std::string_view text) {
  uint32_t hash = 0;
  for (const char letter : text) hash = hash * 33 + static_cast<unsigned char>(letter);
  return hash;
}

void Dict::for_each_part(FunctionRef<void(const Value&)> visit) const {
  for (size_t position = 0; const Entry* entry = next(position);) {
    visit(entry->key);
    visit(entry->value);
  }
  visit(make_missing);
}

uint32_t Dict::first_in_bucket(uint32_t hash) const {
  return buckets_.empty() ? 0 : buckets_[bucket_of(hash, buckets_.size())];
}

Dict::Entry* Dict::entry_of(Interpreter& python, const Value& key, uint32_t hash) {
  for (uint32_t number = first_in_bucket(hash); number > 0; number = entries_[number - 1].earlier) {
    python.spend(1);
    if (entries_[number - 1].hash != hash || entries_[number - 1].is_removed) continue;
    const Value held = entries_[number - 1].key;
    const bool is_equal = same_or_equal(python, held, key);
    if (number > entries_.size() || entries_[number - 1].is_removed ||
        entries_[number - 1].key.identity() != held.identity())
      unsupported("an __eq__ that changes the dictionary which calls it is not supported");
    if (is_equal) return &entries_[number - 1];
  }
  return nullptr;
}

void Dict::link(size_t position) {
  Entry& entry = entries_[position];
  entry.earlier = std::exchange(buckets_[bucket_of(entry.hash, buckets_.size())], position + 1);
}

void Dict::add(uint32_t hash, const Value& key, const Value& value) {
  if (entries_.size() >= buckets_.size()) {
    std::erase_if(entries_, [](const Entry& entry) { return entry.is_removed; });
    buckets_.assign(std::bit_ceil(std::max<size_t>(2 * size_, 4)), 0);
    entries_.reserve(buckets_.size());
    for (size_t i = 0; i < entries_.size(); ++i) link(i);
  }
  entries_.push_back({key, value, hash});
  link(entries_.size() - 1);
  ++size_;
}

Value* Dict::find(Interpreter& python, const Value& key) {
  Entry* entry = entry_of(python, key, hash_of(python, key));
  return entry ? &entry->value : nullptr;
}

void Dict::set(Interpreter& python, const Value& key, const Value& value) {
  constexpr uint64_t steps_per_entry = 8;
  const uint32_t hash = hash_of(python, key);
  if (Entry* entry = entry_of(python, key, hash)) {
    entry->value = value;
    return;
  }
  python.spend(steps_per_entry);
  add(hash, key, value);
}

std::optional<Value> Dict::remove(Interpreter& python, const Value& key) {
  Entry* entry = entry_of(python, key, hash_of(python, key));
  if (!entry) return std::nullopt;
  entry->is_removed = true;
  --size_;
  const Value removed = entry->value;
  for (; !entries_.empty() && last().is_removed; entries_.pop_back())
    buckets_[bucket_of(last().hash, buckets_.size())] = last().earlier;
  return removed;
}

Value* Dict::find(std::string_view key, uint32_t hash) {
  for (uint32_t number = first_in_bucket(hash); number > 0;) {
    Entry& entry = entries_[number - 1];
    const auto* text = entry.key.as<std::string_view>();
    if (entry.hash == hash && !entry.is_removed && text && *text == key) return &entry.value;
    number = entry.earlier;
  }
  return nullptr;
}

void Dict::set(std::string_view key, const Value& value) {
  const uint32_t hash = hash_of_text(key);
  if (Value* held = find(key, hash)) {
    *held = value;
  } else {
    add(hash, Value::lasting(key), value);
  }
}

void Dict::clear() {
  entries_.clear();
  buckets_.clear();
  size_ = 0;
}

std::vector<Dict::Entry> Dict::entries() const {
  std::vector<Entry> all;
  all.reserve(size_);
  for (size_t position = 0; const Entry* entry = next(position);) all.push_back(*entry);
  return all;
}

const Dict::Entry* Dict::next(size_t& position) const {
  while (position < entries_.size()) {
    if (const Entry& entry = entries_[position++]; !entry.is_removed) return &entry;
  }
  return nullptr;
}

uint64_t RangeObject::size() const {
  if (step > 0 ? start >= stop : start <= stop) return 0;
  const auto distance =
      static_cast<uint64_t>(std::max(start, stop)) - static_cast<uint64_t>(std::min(start, stop));
  return (distance - 1) /
             (step > 0 ? static_cast<uint64_t>(step) : 0 - static_cast<uint64_t>(step)) +
         1;
}

RangeObject Slice::positions(int64_t size) const {
  const int64_t step = bounds[2].is_none() ? 1 : bounds[2].to_int();
  if (step == 0) raise("ValueError", "a slice's step cannot be zero");
  const int64_t lowest = step > 0 ? 0 : -1;
  const int64_t highest = size + lowest;
  const auto position = [&](const Value& bound, bool is_highest) {
    if (bound.is_none()) return is_highest ? highest : lowest;
    const int64_t index = bound.to_int();
    return std::clamp(index < 0 ? index + size : index, lowest, highest);
  };
  return {position(bounds[0], step < 0), position(bounds[1], step > 0), step};
}

}  // namespace relax::python
