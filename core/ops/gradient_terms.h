// What the operators' rules for Gradient are written in. The forms and the order of the calls in
// those rules are the ones that TVM prints.
#pragma once

#include "core/builder/backward.h"
#include "core/ops/registry.h"

namespace relax::ops {

using GradientRule = void (*)(Backward&);

// For a record that a family's own function makes.
inline Op with_gradient(GradientRule rule, Op record) {
  record.gradient = rule;
  return record;
}

// For a result that does not vary with the operands, or not smoothly.
inline void no_gradient(Backward& /*b*/) {}

// An expression, wrapped so that rules can use operators.
struct Term {
  Term(Expr expr) : expr(expr) {}
  operator Expr() const { return expr; }

  friend Term operator+(Term a, Term b) { return op("add", {a, b}); }
  friend Term operator-(Term a, Term b) { return op("subtract", {a, b}); }
  friend Term operator*(Term a, Term b) { return op("multiply", {a, b}); }
  friend Term operator/(Term a, Term b) { return op("divide", {a, b}); }
  friend Term operator-(Term a) { return op("negative", {a}); }
  friend Term operator<(Term a, Term b) { return op("less", {a, b}); }
  friend Term operator>=(Term a, Term b) { return op("greater_equal", {a, b}); }

  Expr expr;
};

Term sum_along(Term x, const Attr& axes);
Term permuted(Term x, const std::vector<int64_t>& axes);
Term sliced(Term x, Scalars axes, Scalars begin, Scalars end, bool is_inbound = false);
// The product of `sizes`, as a scalar tensor.
Term count_of(const Backward& b, Scalars sizes);

// An operand that was broadcast has fed many elements, and gets the sum of their gradients.
void give_summed(Backward& b, size_t operand, Expr partial);

// What a formula is written in: the operands `x` and `w`, the result `y`, and the gradient `g` by
// that result.
struct Point {
  explicit Point(const Backward& b)
      : site(b), x(b.arg(0)), w(b.call->args.back()), y(b.result), g(b.grad) {}

  Term number(double value) const { return site.number(value); }
  // Nothing flows back to an operand where it lost.
  Term unless(Term lost) const { return op("where", {lost, number(0), g}); }

  const Backward& site;
  Term x, w, y, g;
};

// The rule of an operator with one operand, whose gradient `Formula` gives.
template <Term (*Formula)(const Point&)>
void by_formula(Backward& b) {
  b.give(0, Formula(Point(b)));
}

struct Partials {
  Term by_x;
  Term by_w;
};

// The same for two operands, which may have been broadcast.
template <Partials (*Formula)(const Point&)>
void by_both(Backward& b) {
  const auto [by_x, by_w] = Formula(Point(b));
  give_summed(b, 0, by_x);
  give_summed(b, 1, by_w);
}

}  // namespace relax::ops
