// Cuts a loop into an outer and an inner one, or more.
//
//   for i in range(10):          for i_0, i_1 in T.grid(3, 4):
//       A[i] = 0           =>        if i_0 * 4 + i_1 < 10: A[i_0 * 4 + i_1] = 0

#include "core/schedule/rewriting.h"

namespace relax::schedule {
namespace {

void complete(std::vector<Scalar>& factors, const Place& loop, const Analyzer& facts) {
  const Scalar extent = loop.loop()->range.extent;
  if (std::ranges::count(factors, Scalar()) > 1) fail("only one factor may be None");
  Scalar product = int_imm(1, extent->dtype);
  for (Scalar& factor : factors) {
    if (!factor) continue;
    if (as_int(cast(factor, extent->dtype)).value_or(1) <= 0)
      fail("a factor must be above 0, but one is ", factor);
    factor = cast(factor, extent->dtype);
    if (as_int(factor) &&
        as_int(product) > highest_value(extent->dtype)->int_value / factor->int_value)
      fail("the product of the factors is too large for a loop of ", extent->dtype);
    product = product * factor;
  }
  if (const auto open = std::ranges::find(factors, Scalar()); open != factors.end()) {
    *open = facts.simplify(floor_div(extent + product - 1, product));
  } else if (!facts.proves(product >= extent)) {
    refuse(loop, "the factors multiply to ", product, ", which must reach the ", extent,
           " steps of ", called(loop), "; write None for one of them");
  }
}

}  // namespace

Scheduled split(const Place& loop, std::vector<Scalar> factors, bool keeps_unit_loops,
                bool is_unguarded) {
  require_plain_serial(loop);
  if (factors.empty()) fail("there must be at least one factor");
  const For& old = *loop.loop();
  Analyzer facts = tir::facts_at(loop);
  complete(factors, loop, facts);

  std::vector<Counter> counters;
  Scalar index = old.range.min;
  for (const Scalar factor : factors) {
    counters.push_back({renamed(old.var, cat("_", counters.size())), {old.range.min, factor}});
    facts.bind(counters.back().var, counters.back().range);
    index = index * factor + counters.back().var;
  }
  Stmt body = tir::substitute(old.body, {{old.var, index}});
  const Scalar is_inside = index < old.range.extent;
  if (!is_unguarded && !facts.proves(is_inside)) body = guarded(body, is_inside);
  std::vector<Stmt> made;
  const Stmt loops = with_tidy_axes(nest(counters, body, &made), loop, keeps_unit_loops);
  return {Edits().replace(loop, loops).result(), made};
}

}  // namespace relax::schedule
