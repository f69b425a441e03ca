// Matches a pattern that has several results, each of which is a binding of its own.
#pragma once

#include "core/analysis/patterns/matcher.h"

namespace relax::dpl {

struct JointMatch {
  Match match;
  std::vector<const Binding*> results;  // One for each field of the pattern.
  const Binding* first;                 // In the scope. The match's inputs are all there before it.
};

// No two of the matches share a result. Each pairs a binding with the nearest ones before it.
// `give_up` gets each binding for which the limit on attempts leaves some of those untried.
std::vector<JointMatch> match_several(List<Pattern> fields, const Seq* seq, Matcher& matcher,
                                      FunctionRef<void(Origins)> give_up);

}  // namespace relax::dpl
