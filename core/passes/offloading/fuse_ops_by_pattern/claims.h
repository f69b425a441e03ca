// Which bindings each match of a pattern takes for itself.
#pragma once

#include "core/passes/offloading/offloading.h"

namespace relax::passes {

struct Claim {
  std::vector<const Var*> members;  // None once a larger match has taken them over.
  Attrs attrs;                      // For the function that they are to become.
  Origins origins;                  // Of the match's last call.
};

struct Claims {
  std::vector<Claim> all;
  std::unordered_map<const Var*, size_t> by_member;
};

// Matches `pattern` at each call of `function`, in order. A match that overlaps an earlier one of
// several bindings stands only if it holds all of that one.
Claims claim_matches(const Function* function, const FusionPattern& pattern, PassContext& context);

}  // namespace relax::passes
