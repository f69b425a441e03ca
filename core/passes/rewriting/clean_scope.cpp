#include "core/passes/rewriting/clean_scope.h"

#include <unordered_set>

#include "core/analysis/scopes.h"
#include "core/analysis/size_uses.h"
#include "core/analysis/uses.h"
#include "core/builder/restore_outputs.h"
#include "core/ir/structural_key.h"
#include "core/passes/cleaning/cleaning.h"

namespace relax::dpl {

const Seq* clean_scope(const Seq* seq, const Builder& builder, const Surroundings& surroundings) {
  // The cleaning passes take functions. This one's parameter stands for the sizes in scope.
  std::vector<Scalar> sizes;
  std::unordered_set<Scalar> seen;
  for_each_size_var(seq, [&](Scalar var) {
    if (builder.is_defined(var) && seen.insert(var).second) sizes.push_back(var);
  });
  const auto shapes = map_each(sizes, [](Scalar size) { return shape_sinfo({size}); });
  const Function* function = as_function(seq, {make_var("sizes", tuple_sinfo(shapes))});

  for (std::string before, after = structural_key(function); before != after;) {
    function = passes::canonicalize_bindings(function, surroundings);
    function = passes::eliminate_common_subexpr(function, surroundings);
    function = remove_unused_bindings(function, surroundings);
    before = std::exchange(after, structural_key(function));
  }
  // A replacement that is no dataflow block cuts the one that it lands in.
  const Function* mended = restore_outputs(function);
  if (mended != function) {
    surroundings.module.notes.tvm_differs(
        builder.origins,
        "cuts a dataflow block in two, and uses the first part's variables in the second");
  }
  return mended->body;
}

}  // namespace relax::dpl
