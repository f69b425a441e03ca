#include "core/passes/algebra/adjust_matmul_order/cost.h"

#include <array>

#include "core/ir/scalar_ops.h"
#include "core/ir/walk.h"

namespace relax::passes::algebra {
namespace {

// Divided by all the sizes, (ab)c costs 1/columns + 1/first, and a(bc) costs 1/rows + 1/second.
// `first` and `second` are the two sizes that are summed over, `rows` counts everything that only a
// has, and `columns` everything that only c has. A cost is the two denominators.
using Cost = std::array<Scalar, 2>;

// The product of the batch sizes of `own` that both of the `others` are broadcast along.
Scalar own_batch(Scalars own, std::initializer_list<Scalars> others) {
  Scalar product = int_imm(1);
  for (size_t back = 3; back <= own.size(); ++back) {
    const auto lacks = [&](Scalars other) {
      return back > other.size() || is_int(other[other.size() - back], 1);
    };
    if (std::ranges::all_of(others, lacks)) product = product * own[own.size() - back];
  }
  return product;
}

// The values of `size` where no symbolic size is 0.
Interval range_of(Scalar size, const SizeLimits& limits) {
  Analyzer positive;
  for (const Scalar var : size_vars_in(shape_sinfo({size}))) {
    const int64_t low = std::max<int64_t>(limits.smallest(var), 1);
    const int64_t high = std::max(limits.analyzer().bounds(var).high, low);
    positive.bind(var, {int_imm(low), int_imm(high - low + 1)});
  }
  return positive.bounds(size);
}

// A size with no upper bound has the largest int64 for one, which is past this.
constexpr double unbounded = 1e18;

// Whether `a` is less than `b` for all sizes.
bool is_cheaper(Cost a, Cost b, const SizeLimits& limits) {
  const auto least = [&](Scalar size) {
    return static_cast<double>(std::max<int64_t>(range_of(size, limits).low, 1));
  };
  const auto most = [&](Scalar size) { return static_cast<double>(range_of(size, limits).high); };
  for (const size_t i : {0, 1}) {
    for (const size_t j : {0, 1}) {
      if (same(a[i], b[j])) return least(a[1 - i]) > most(b[1 - j]);
    }
  }
  const double w = least(a[0]);
  const double x = least(a[1]);
  const double y = most(b[0]);
  const double z = most(b[1]);
  // Is 1/w + 1/x < 1/y + 1/z? A size without a bound never gets to its end, so a tie there will do.
  const double left = (w + x) * y * z;
  const double right = (y + z) * w * x;
  return left < right || (left == right && std::max(y, z) > unbounded);
}

}  // namespace

Order cheaper_order(Scalars a, Scalars b, Scalars c, const SizeLimits& limits) {
  const Scalar rows = a.size() == 1 ? int_imm(1) : a[a.size() - 2];
  const Scalar columns = c.size() == 1 ? int_imm(1) : c.back();
  const Cost left{columns * own_batch(c, {a, b}), b[b.size() - 2]};
  const Cost right{rows * own_batch(a, {b, c}), b.back()};
  if (is_cheaper(left, right, limits)) return Order::LeftFirst;
  return is_cheaper(right, left, limits) ? Order::RightFirst : Order::Undecided;
}

}  // namespace relax::passes::algebra
