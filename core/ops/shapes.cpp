#include "core/ops/shapes.h"

#include <algorithm>
#include <numeric>

namespace relax::ops {

Scalar product_of(Scalars sizes) {
  Scalar product = int_imm(1);
  for (const Scalar size : sizes) product = product * size;
  return product;
}

bool plainly_hold_as_many(Scalars a, Scalars b) {
  // Nothing where a symbolic size is not in `other` as often, or the product overflows.
  const auto numbers_in = [](Scalars shape, Scalars other) -> std::optional<int64_t> {
    int64_t product = 1;
    for (const Scalar size : shape) {
      if (size->kind != ScalarKind::Int) {
        if (std::ranges::count(shape, size) != std::ranges::count(other, size)) return std::nullopt;
      } else if (__builtin_mul_overflow(product, size->int_value, &product)) {
        return std::nullopt;
      }
    }
    return product;
  };
  const auto numbers = numbers_in(a, b);
  return numbers && numbers == numbers_in(b, a);
}

Analyzer with_positive_sizes(Scalars parts) {
  Analyzer facts;
  for (const Scalar part : parts) {
    for_each_node(part, [&](Scalar node) {
      if (is_var(node)) facts.assume_non_negative(node - 1);
    });
  }
  return facts;
}

bool proves_equal(const Analyzer& analyzer, Scalars a, Scalars b) {
  return std::ranges::equal(a, b, [&](Scalar x, Scalar y) { return analyzer.proves_equal(x, y); });
}

std::vector<size_t> all_axes(size_t rank) {
  std::vector<size_t> axes(rank);
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

std::vector<int64_t> transposition(int rank) {
  std::vector<int64_t> axes(rank);
  std::iota(axes.begin(), axes.end(), 0);
  std::swap(axes[rank - 2], axes[rank - 1]);
  return axes;
}

std::vector<Scalar> concatenated(std::initializer_list<Scalars> parts) {
  std::vector<Scalar> whole;
  for (const Scalars part : parts) whole.insert(whole.end(), part.begin(), part.end());
  return whole;
}

std::vector<Scalar> with_entry(Scalars entries, size_t position, Scalar value) {
  std::vector<Scalar> changed = entries.to_vector();
  changed[position] = value;
  return changed;
}

std::vector<Scalar> with_inserted(Scalars entries, size_t position, Scalar value) {
  std::vector<Scalar> changed = entries.to_vector();
  changed.insert(changed.begin() + position, value);
  return changed;
}

std::vector<Scalar> without_entry(Scalars entries, size_t position) {
  return entries_except(entries, {position});
}

std::vector<Scalar> entries_at(Scalars entries, const std::vector<size_t>& positions) {
  return map_each(positions, [&](size_t position) { return entries[position]; });
}

std::vector<Scalar> entries_except(Scalars entries, const std::vector<size_t>& positions) {
  std::vector<Scalar> kept;
  for (size_t position = 0; position < entries.size(); ++position) {
    if (!contains(positions, position)) kept.push_back(entries[position]);
  }
  return kept;
}

}  // namespace relax::ops
