// Which bindings each match of a pattern takes for itself.
#pragma once

#include "core/passes/offloading/offloading.h"

namespace relax::passes {

struct Claim {
  std::vector<const Var*> members;  // In order. None where a later match took them all.
  Attrs attrs;                      // For the function that they are to become.
  Origins origins;                  // Of the match's last call.
};

struct Claims {
  std::vector<Claim> all;
  std::unordered_map<const Var*, size_t> by_member;
};

// Matches `pattern` at each call of `function`, in order. A match may take bindings from an earlier
// one only if it takes them all, and no match leaves its dataflow block.
Claims claim_matches(const Function* function, const FusionPattern& pattern, PassContext& context);

}  // namespace relax::passes
