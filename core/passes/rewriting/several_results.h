// Matches a pattern that has several results, each of which is a binding of its own.
#pragma once

#include "core/analysis/patterns/matcher.h"

namespace relax::dpl {

struct JointMatch {
  Match match;
  std::vector<const Binding*> results;  // One for each field of the pattern.
  const Binding* first;                 // In the scope.
};

// No two of the matches share a result. Each pairs a binding with the nearest ones before it.
// `give_up` gets each binding for which the limit on attempts leaves some of those untried.
// Unless they may follow, a match's inputs are all there before its first result.
std::vector<JointMatch> match_several(List<Pattern> fields, const Seq* seq, Matcher& matcher,
                                      FunctionRef<void(Origins)> give_up,
                                      bool inputs_may_follow = false);

}  // namespace relax::dpl
