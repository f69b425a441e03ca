#include "core/ops/indices.h"

#include <algorithm>
#include <limits>

#include "core/builder/kernel.h"
#include "core/ops/shapes.h"

namespace relax::ops {
namespace {

// A negative position counts from the end, and one outside the axis stops at its edge.
Scalar clamped(Scalar position, Scalar size, bool descends, Slice::Choice choose) {
  if (!descends && is_var(size) && position == size) return size;
  const Scalar counted = choose(position < 0, position + size, position);
  return descends ? minimum(maximum(counted, -1), size - 1) : minimum(maximum(counted, 0), size);
}

}  // namespace

Scalar from_start(Scalar index, Scalar size) {
  return index + cast(index < 0, dtypes::int64) * size;
}

bool are_within(Expr indices, Scalar size) {
  const std::optional<std::vector<int64_t>> known = known_indices(indices);
  return known && std::ranges::all_of(*known, [&](int64_t index) {
           return index >= 0 && (!size || index < as_int(size).value_or(1));
         });
}

Scalar Slice::first(Choice choose) const {
  return choose(stride < 0, clamped(begin, size, true, choose),
                clamped(begin, size, false, choose));
}

Scalar Slice::signed_length(Choice choose) const {
  const auto steps = [&](Scalar from, Scalar to, Scalar step, bool descends) {
    const Scalar distance =
        clamped(to, size, descends, choose) - clamped(from, size, descends, choose);
    return floor_div(distance + step - 1, step);
  };
  return choose(stride < 0, steps(end, begin, -stride, true), steps(begin, end, stride, false));
}

bool Slice::may_be_reversed() const {
  if (const auto length = as_int(signed_length())) return *length < 0;
  const Analyzer facts = with_positive_sizes({size, begin, end, stride});
  const bool descends = facts.proves(stride < 0);
  const Scalar low = descends ? end : begin;
  const Scalar high = descends ? begin : end;
  // Importers write "to the end" as the largest integer that they have.
  constexpr int64_t beyond_any_size = std::numeric_limits<int32_t>::max();
  const bool is_open =
      (!descends && is_int(low, 0)) || as_int(low).value_or(0) <= -beyond_any_size ||
      (descends && is_int(high, -1)) || as_int(high).value_or(0) >= beyond_any_size ||
      facts.proves(high >= (descends ? size - 1 : size));
  if (is_open) return false;
  if (facts.proves(low >= 0) && as_int(high).value_or(0) < 0) {
    // The two cross by no more than the nearer one's distance from its end of the axis.
    return descends || !facts.proves(minimum(low, -high) < stride);
  }
  const bool count_alike = facts.proves(low >= 0) || facts.proves(high < 0);
  return !count_alike || !facts.proves(low <= high);
}

}  // namespace relax::ops
