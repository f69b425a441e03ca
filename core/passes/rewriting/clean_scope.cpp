#include "core/passes/rewriting/clean_scope.h"

#include <unordered_set>

#include "core/analysis/size_uses.h"
#include "core/analysis/uses.h"
#include "core/builder/restore_outputs.h"
#include "core/ir/structural_key.h"
#include "core/passes/cleaning/cleaning.h"

namespace relax::dpl {

const Seq* clean_scope(const Seq* seq, const Builder& builder) {
  // The cleaning passes take functions. This one's parameter stands for the sizes in scope.
  std::vector<Scalar> sizes;
  std::unordered_set<Scalar> seen;
  for_each_size_var(seq, [&](Scalar var) {
    if (builder.is_defined(var) && seen.insert(var).second) sizes.push_back(var);
  });
  const auto shapes = map_each(sizes, [](Scalar size) { return shape_sinfo({size}); });
  const Function* function =
      make_function({make_var("sizes", tuple_sinfo(shapes))}, seq, object_sinfo(), false);

  for (std::string before, after = structural_key(function); before != after;) {
    function = remove_unused_bindings(
        passes::eliminate_common_subexpr(passes::canonicalize_bindings(function)));
    before = std::exchange(after, structural_key(function));
  }
  // A replacement that is no dataflow block cuts the one that it lands in.
  return restore_outputs(function)->body;
}

}  // namespace relax::dpl
