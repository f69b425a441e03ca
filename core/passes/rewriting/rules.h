// A pass as a list of rules, each a pattern and what to put in its place.
//
//   const Pattern x = wildcard();
//   return apply_rules(module, {{is_op("negative")(is_op("negative")(x)),
//                                [&](const MatchSite& match) { return match[x]; }}});
#pragma once

#include <functional>

#include "core/analysis/aliasing/module_memory.h"
#include "core/analysis/patterns/matcher.h"
#include "core/ir/module.h"

namespace relax::dpl {

struct MatchSite : Match {
  Origins origins;  // Of the binding that matched, for remarks.
  bool in_dataflow;
  const Analyzer& analyzer;
};

struct Rule {
  Pattern pattern;
  // Null declines; it may be asked again in a later round. Calls may nest, and need no types. A Seq
  // is written out in the binding's place.
  std::function<Expr(const MatchSite&)> replace;
  // The pattern is a tuple whose fields match separate bindings, and so is the replacement.
  bool has_several_results = false;
  // For the rest of the round, matches still look into what this rule has replaced.
  bool leaves_old_value_in_sight = false;
  // With several results: told of a binding whose possible partners were too many to try.
  std::function<void(Origins)> on_giving_up = [](Origins) {};
};

// Gives each binding the replacement from the first rule that takes it, in rounds until none does.
// A match sees the bindings of one scope, in any kind of block. After each round, a scope that
// changed loses its aliases, its repeated values and what has become unused.
// A match is left alone where an in-place call would make its replacement compute something else.
// Without surroundings, no callee is taken to overwrite anything.
const Function* apply_rules(const Function* function, const std::vector<Rule>& rules);
const Function* apply_rules(const Function* function, const std::vector<Rule>& rules,
                            const Surroundings& surroundings);
Module apply_rules(const Module& module, const std::vector<Rule>& rules, FaultNotes notes = {});

}  // namespace relax::dpl
