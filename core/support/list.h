#pragma once

#include <algorithm>
#include <initializer_list>
#include <memory>
#include <span>
#include <vector>

#include "core/support/arena.h"

namespace relax {

// An immutable array in the arena. Making one copies the elements; passing one copies two words.
template <typename T>
class List {
 public:
  using value_type = T;

  List() = default;
  List(const T* items, size_t size) : size_(size) {
    if (size == 0) return;
    T* copy = static_cast<T*>(arena_allocate(size * sizeof(T)));
    std::uninitialized_copy_n(items, size, copy);
    items_ = copy;
  }
  List(std::initializer_list<T> items) : List(items.begin(), items.size()) {}
  List(const std::vector<T>& items) : List(items.data(), items.size()) {}

  // `function` of each of `items`, written straight into the arena.
  template <typename Range, typename Function>
  static List of_each(const Range& items, Function function) {
    List list;
    if (std::empty(items)) return list;
    T* results = static_cast<T*>(arena_allocate(std::size(items) * sizeof(T)));
    list.items_ = results;
    for (const auto& item : items) std::construct_at(results + list.size_++, function(item));
    return list;
  }

  const T* begin() const { return items_; }
  const T* end() const { return items_ + size_; }
  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  const T& operator[](size_t index) const { return items_[index]; }
  const T& front() const { return items_[0]; }
  const T& back() const { return items_[size_ - 1]; }
  std::vector<T> to_vector() const { return {begin(), end()}; }

  // The elements from `first` up to `last`, without a copy.
  List slice(size_t first, size_t last) const {
    List part;
    part.items_ = items_ + first;
    part.size_ = last - first;
    return part;
  }

  friend bool operator==(const List& a, const List& b) {
    return a.size_ == b.size_ &&
           (a.items_ == b.items_ || std::equal(a.begin(), a.end(), b.begin()));
  }

 private:
  const T* items_ = nullptr;
  size_t size_ = 0;
};

// `function` of each element, in order.
template <typename Range, typename Function>
auto map_each(const Range& items, Function function) {
  std::vector<std::decay_t<decltype(function(*std::begin(items)))>> results;
  results.reserve(std::size(items));
  for (const auto& item : items) results.push_back(function(item));
  return results;
}

// As `map_each`, but gives `items` itself back where no element changed.
template <typename T, typename Function>
List<T> rewrite_each(List<T> items, Function function) {
  for (size_t i = 0; i < items.size(); ++i) {
    const T item = function(items[i]);
    if (item == items[i]) continue;
    return List<T>::of_each(items, [&](const T& old) -> T {
      if (&old > &items[i]) return function(old);
      return &old == &items[i] ? item : old;
    });
  }
  return items;
}

template <typename Range, typename Item>
bool contains(const Range& items, const Item& item) {
  return std::find(std::begin(items), std::end(items), item) != std::end(items);
}

}  // namespace relax
