// One simplification. Two methods take turns, since each finds what the other misses: sums collect
// like terms however far apart they stand, and rules know min, max, comparisons and logic.
#pragma once

#include "core/arith/rules.h"
#include "core/arith/sum.h"

namespace relax {

class Simplifier {
 public:
  explicit Simplifier(const VariableFacts& variables) : bounds_(variables) {}

  Scalar simplify(Scalar scalar);
  // Of `a - b`.
  Interval difference(Scalar a, Scalar b) const;

 private:
  // These take any expression, and work from its leaves up.
  Scalar visit(Scalar scalar);
  Scalar visit_operands(Scalar scalar);
  Scalar visit_choice(Scalar choice);
  Sum visit_sum(Scalar scalar);

  // These take operands that are simplified already.
  Scalar reduce(Scalar scalar);
  Scalar combine(ScalarKind kind, Scalar a, Scalar b);
  Scalar negate(Scalar condition);
  Scalar reduce_by_bounds(Scalar scalar);
  Scalar reduce_less(Scalar a, Scalar b);
  Scalar reduce_less_equal(Scalar a, Scalar b);
  Scalar reduce_not_equal(Scalar a, Scalar b);
  Scalar divide_out_common_factor(Scalar a, Scalar b);
  Scalar gather_offsets(Scalar a, Scalar b);
  Sum cast_sum(const Sum& sum, DType dtype) const;

  // Null where no rule fits.
  Scalar apply_rules(Scalar scalar);
  bool holds(Scalar guard, const Match& match) const;
  Scalar instantiate(Scalar formula, const Match& match, DType dtype);

  Bounds bounds_;
  bool uses_sums_ = true;
  int rule_depth_ = 0;
  int64_t rules_left_ = 0;
};

}  // namespace relax
