// Makes one loop of a nest.
//
//   for i, j in T.grid(3, 4):          for i_j_fused in range(12):
//       A[i, j] = 0              =>        A[i_j_fused // 4, i_j_fused % 4] = 0

#include <ranges>

#include "core/schedule/rewriting.h"

namespace relax::schedule {

Scheduled fuse(const Places& loops, bool keeps_unit_loops) {
  if (loops.empty()) fail("there must be at least one loop");
  std::string name;
  Scalar extent = int_imm(1, dtypes::int32);
  for (size_t i = 0; i < loops.size(); ++i) {
    const For& loop = *loops[i]->loop();
    require_plain_serial(*loops[i]);
    if (is_int(loop.range.extent, 0)) refuse(*loops[i], called(*loops[i]), " has no step");
    if (i > 0) require_only_child(*loops[i - 1], *loops[i]);
    for (size_t outer = 0; outer < i; ++outer) {
      if (tir::mentions(loop.range.extent, loops[outer]->loop()->var))
        refuse(*loops[i], "the extent of ", called(*loops[i]), " must not depend on ",
               called(*loops[outer]));
    }
    name += cat(loop.var->name, "_");
    extent = extent * loop.range.extent;
  }

  const Analyzer facts = tir::facts_at(*loops[0]);
  const Scalar fused = scalar_var(name + "fused", extent->dtype);
  ScalarMap digits;
  Scalar unit = int_imm(1, fused->dtype);
  for (const Place* place : std::views::reverse(loops)) {
    const For& loop = *place->loop();
    const Scalar reach = facts.simplify(loop.range.extent * unit);
    const Scalar digit = floor_div(place == loops[0] ? fused : floor_mod(fused, reach), unit);
    digits[loop.var] = is_int(loop.range.extent, 1) ? int_imm(0, fused->dtype) : digit;
    unit = reach;
  }
  const Stmt made =
      with_tidy_axes(nest({{fused, {int_imm(0, fused->dtype), facts.simplify(extent)}}},
                          tir::substitute(loops.back()->loop()->body, digits)),
                     *loops[0], keeps_unit_loops);
  return {Edits().replace(*loops[0], made).result(), {made}};
}

}  // namespace relax::schedule
