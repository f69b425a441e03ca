// Which bindings each match of a pattern takes for itself.
#pragma once

#include "core/passes/offloading/offloading.h"

namespace relax::passes {

struct Claim {
  std::vector<const Var*> members;  // In order, and without those that later matches took.
  size_t matched;                   // How many there were.
  Attrs attrs;                      // For the function that they are to become.
  Origins origins;                  // Of the match's last call.
};

struct Claims {
  std::vector<Claim> all;
  std::unordered_map<const Var*, size_t> by_member;
};

// Matches `pattern` at each call of `function`, in order. A match may take bindings from an earlier
// one only if it takes them all, or as in TVM all but the last.
Claims claim_matches(const Function* function, const FusionPattern& pattern, PassContext& context);

}  // namespace relax::passes
