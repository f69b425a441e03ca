// Each use of std::sort adds two kilobytes to the download, so all of ours share one.
#pragma once

#include <functional>
#include <vector>

#include "core/support/function_ref.h"

namespace relax {

// The positions below `count`, in the order that `precedes` gives.
std::vector<size_t> sorted_positions(size_t count, FunctionRef<bool(size_t, size_t)> precedes);

template <typename Item, typename Key = std::identity>
void sort_by(std::vector<Item>& items, Key key = {}) {
  if (items.size() < 2) return;
  const std::vector<size_t> order = sorted_positions(items.size(), [&](size_t a, size_t b) {
    return std::invoke(key, items[a]) < std::invoke(key, items[b]);
  });
  std::vector<Item> unsorted = items;
  for (size_t i = 0; i < order.size(); ++i) items[i] = std::move(unsorted[order[i]]);
}

}  // namespace relax
