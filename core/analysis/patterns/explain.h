// Says in words why a pattern does not match.
#pragma once

#include "core/analysis/patterns/matcher.h"
#include "core/ir/module.h"

namespace relax::dpl {

struct NearestMiss {
  Origins origins;     // Empty where no call even has the pattern's last operator.
  std::string reason;  // As "a is a call of R.exp, where the pattern wants a call of R.log".
  // In place of a reason, a value that does match: something else stood in the way.
  Expr match = nullptr;
};

// The binding of `module` at which the most of `pattern` matches.
NearestMiss nearest_miss(Pattern pattern, const Module& module);

}  // namespace relax::dpl
