// Keeps only the last of a run of reshapes, and not even that if it changes nothing.
//
//   a = R.reshape(x, (3, 4))
//   b = R.reshape(a, (12,))       =>     b = R.reshape(x, (12,))
#include "core/passes/algebra/algebra.h"
#include "core/passes/algebra/identities.h"

namespace relax::passes {

using namespace algebra;
using namespace dpl;

Module remove_redundant_reshape(const Module& module, FaultNotes notes) {
  const Pattern reshape = is_op("reshape");
  const Pattern x = wildcard();
  const Pattern shape = wildcard();
  const auto skip_first = [&](const MatchSite& match) {
    return op("reshape", {operand(match, x), match.find(shape)->written});
  };
  const auto skip_if_idle = [&](const MatchSite& match) -> Expr {
    const auto* wanted = match.find(shape)->written->as<ShapeExpr>();
    const auto& sizes = match[x]->sinfo->dims;
    const bool is_idle = wanted && sizes && same(*sizes, wanted->dims);
    return is_idle ? operand(match, x) : nullptr;
  };
  const std::vector<Rule> rules{{reshape(reshape(x, wildcard()), shape), skip_first},
                                {reshape(x, shape), skip_if_idle}};
  return apply_outside_groups(module, rules, notes);
}

}  // namespace relax::passes
