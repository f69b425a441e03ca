// Matches a pattern against a value, looking through variables to what they are bound to.
#pragma once

#include <unordered_map>
#include <unordered_set>

#include "core/analysis/patterns/pattern.h"

namespace relax::dpl {

// The bindings that a match may look through. A match_cast is not one: it may fail, or say more.
class KnownValues {
 public:
  // In the order of the program.
  void add(const Binding& binding);
  // The binding that gives `expr` its value, past any that only rename it; null for none.
  const Binding* source_of(Expr expr) const;
  // Matches stop at `var` from now on.
  void forget(const Var* var) { forgotten_.insert(var); }

 private:
  std::unordered_map<Expr, Binding> sources_;
  std::unordered_set<Expr> forgotten_;
};

// What one part of a pattern matched.
struct Capture {
  Pattern pattern;
  Expr value;              // Such as the call that `written` names. Null for an operator.
  Expr written;            // As its user has it: usually a variable.
  const Binding* binding;  // Null where `value` is written in place, or is a parameter.
  const Op* op = nullptr;  // Where the part is the callee of an operator's call.
};

struct Match {
  // Null for a part on the side of a `|` that was not taken.
  const Capture* find(Pattern part) const;
  Expr operator[](Pattern part) const { return find(part) ? find(part)->value : nullptr; }
  // The same, for a part that matches only calls.
  const Call* call(Pattern part) const { return find(part) ? (*this)[part]->as<Call>() : nullptr; }

  std::vector<Capture> captures;  // Each comes after its own parts.
  ScalarMap sizes;                // What the symbolic sizes in `has_sinfo` stand for.
};

// The part of a pattern that failed when the most of it had been entered.
struct Mismatch {
  Capture at{};
  Expr earlier = nullptr;  // What the part had matched before, where that is the trouble.
  size_t progress = 0;     // The calls, on the way there, whose operators were the right ones.
};

// Of the same type too: False is not 0.
bool same_attr(const Attr& a, const Attr& b);

class Matcher {
 public:
  Matcher(const KnownValues& known, const Analyzer& analyzer)
      : known_(known), analyzer_(analyzer) {}

  // The match goes on from `so_far`, whose captures it must agree with.
  std::optional<Match> match(Pattern pattern, Expr expr, Match so_far = {});
  // Of the latest match, if it failed.
  const Mismatch& mismatch() const { return mismatch_; }

 private:
  bool visit(Pattern pattern, Expr written);
  bool visit(const Capture& subject);
  bool accepts(const Capture& subject);
  bool accepts_value(Pattern pattern, Expr value);
  bool accepts_call(Pattern pattern, const Call* call);
  bool accepts_each(List<Pattern> patterns, Exprs values);
  bool accepts_in_any_order(List<Pattern> patterns, Exprs values);
  bool meets_condition(Pattern pattern, Expr value) const;
  ScalarMap captured_sizes() const;

  const KnownValues& known_;
  const Analyzer& analyzer_;
  Match match_;
  Mismatch mismatch_;
  size_t progress_ = 0;
  size_t steps_ = 0;
};

}  // namespace relax::dpl
