// Puts a loop of one step around a loop or a block, so that there is something to bind to a thread.
//
//   C[()] = A[()]    =>    for u in range(1): C[()] = A[()]

#include "core/schedule/rewriting.h"

namespace relax::schedule {

Scheduled add_unit_loop(const Place& place) {
  require_scope(place);
  const Range once{int_imm(0, dtypes::int32), int_imm(1, dtypes::int32)};
  const Stmt loop = nest({{scalar_var("u", dtypes::int32), once}}, place.stmt);
  return {Edits().replace(place, loop).result(), {loop}};
}

}  // namespace relax::schedule
