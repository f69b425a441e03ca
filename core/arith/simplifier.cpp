#include "core/arith/simplifier.h"

#include <numeric>

#include "core/arith/products.h"
#include "core/ir/numbers.h"
#include "core/ir/scalar_ops.h"
#include "core/support/diagnostic.h"
#include "core/support/scoped_map.h"

namespace relax {
namespace {

using enum ScalarKind;

// Rules may undo each other, so both how deep and how often they apply are capped.
constexpr int max_rule_depth = 24;
constexpr int64_t rules_per_node = 32;

bool is_binary(ScalarKind kind) { return kind >= Add && kind <= Or; }
bool is_if_then_else(Scalar scalar) {
  return scalar->kind == Call && scalar->name == "if_then_else" && scalar->operands.size() == 3;
}
bool is_literal(Scalar scalar) { return scalar->kind == Int || scalar->kind == Float; }

bool is_summable(Scalar scalar) {
  return scalar->kind >= Cast && scalar->kind <= FloorMod && is_index(scalar->dtype) &&
         is_index(scalar->operands[0]->dtype);
}

// The dtype of the numbers that `scalar` computes with, seen through any logic around them.
DType operand_dtype(Scalar scalar) {
  if (scalar->kind == And || scalar->kind == Or || scalar->kind == Not) {
    return operand_dtype(scalar->operands[0]);
  }
  return is_comparison(scalar->kind) ? scalar->operands[0]->dtype : scalar->dtype;
}

// `sum` as an expression. A lone product keeps its sign: x * -3 does not become 0 - x * 3.
Scalar written_like(Scalar original, const Sum& sum) {
  if (original->kind != Mul || sum.terms().size() != 1 || sum.constant() != 0)
    return sum.to_scalar();
  return sum.terms()[0].digits() * sum.terms()[0].scale;
}

// `scalar` as something plus a literal.
std::pair<Scalar, int64_t> split_offset(Scalar scalar) {
  if (scalar->kind != Add && scalar->kind != Sub) return {scalar, 0};
  const Scalar literal = scalar->operands[1];
  if (literal->kind != Int) return {scalar, 0};
  return {scalar->operands[0], Sum(literal).multiply(scalar->kind == Add ? 1 : -1).constant()};
}

}  // namespace

Scalar Simplifier::simplify(Scalar scalar) {
  rules_left_ = rules_per_node * (scalar->nodes + 8);
  for (const bool uses_sums : {true, false, true}) {
    uses_sums_ = uses_sums;
    scalar = visit(scalar);
  }
  return scalar;
}

Interval Simplifier::difference(Scalar a, Scalar b) const {
  const Sum sum = Sum::flatten(a).add(Sum::flatten(b), -1);
  Interval interval = intersection(sum.interval(bounds_), bounds_.of(a) - bounds_.of(b));

  // With i in range(n), i - n is at most -1, which no interval of i alone can tell.
  Sum least = sum;
  Sum most = sum;
  for (const Term& term : sum.terms()) {
    const Range* range = bounds_.range_of(term.base);
    if (!range || (range->min->kind == Int && range->extent->kind == Int)) continue;
    const Sum first = Sum::flatten(range->min - term.base);
    const Sum last = Sum::flatten(range->extent - 1).add(first);
    least.add(term.scale > 0 ? first : last, term.scale);
    most.add(term.scale > 0 ? last : first, term.scale);
  }
  return intersection(interval, {least.interval(bounds_).low, most.interval(bounds_).high});
}

Scalar Simplifier::visit(Scalar scalar) {
  if (scalar->operands.empty()) return scalar;
  if (uses_sums_ && is_summable(scalar)) return written_like(scalar, visit_sum(scalar));
  if (scalar->kind == Select || is_if_then_else(scalar)) return visit_choice(scalar);
  return reduce(visit_operands(scalar));
}

Scalar Simplifier::visit_operands(Scalar scalar) {
  return with_operands(
      scalar, rewrite_each(scalar->operands, [&](Scalar operand) { return visit(operand); }));
}

Scalar Simplifier::visit_choice(Scalar choice) {
  const Scalar condition = visit(choice->operands[0]);
  if (condition->kind == Int) return visit(choice->operands[condition->int_value != 0 ? 1 : 2]);
  if (condition->dtype != dtypes::boolean) return visit_operands(choice);
  const Scalar opposite = choice->kind == Select ? negate(condition) : logical_not(condition);
  const Scalar then_value = bounds_.assuming(condition, [&] { return visit(choice->operands[1]); });
  const Scalar else_value = bounds_.assuming(opposite, [&] { return visit(choice->operands[2]); });
  if (choice->kind != Select && is_if_then_else(then_value) && is_literal(else_value) &&
      same(then_value->operands[2], else_value)) {
    return if_then_else(logical_and(condition, then_value->operands[0]), then_value->operands[1],
                        else_value);
  }
  return reduce(with_operands(choice, {condition, then_value, else_value}));
}

Sum Simplifier::visit_sum(Scalar scalar) {
  if (!is_summable(scalar)) return Sum(visit(scalar));
  const ScalarKind kind = scalar->kind;
  Sum a = visit_sum(scalar->operands[0]);
  if (kind == Cast) return cast_sum(a, scalar->dtype);
  Sum b = visit_sum(scalar->operands[1]);
  if (kind == Add || kind == Sub) return std::move(a.add(b, kind == Add ? 1 : -1));

  const std::optional<int64_t> literal = b.as_constant();
  if (kind == Mul) {
    if (literal) return std::move(a.multiply(*literal));
    if (a.as_constant()) return std::move(b.multiply(a.constant()));
    return multiply_factors(a.to_scalar(), b.to_scalar());
  }
  if (literal > 0) {
    const bool truncates = kind == Div || kind == Mod;
    return kind == Div || kind == FloorDiv ? a.quotient(*literal, truncates, bounds_)
                                           : a.remainder(*literal, truncates, bounds_);
  }
  const Scalar dividend = written_like(scalar->operands[0], a);
  const Scalar divisor = written_like(scalar->operands[1], b);
  if (const Scalar cancelled = cancel_factors(kind, dividend, divisor)) return visit_sum(cancelled);
  return Sum(binary(kind, dividend, divisor));
}

Sum Simplifier::cast_sum(const Sum& sum, DType dtype) const {
  const Scalar value = sum.to_scalar();
  const Interval room{lowest_value(dtype)->int_value, highest_value(dtype)->int_value};
  const auto fits = [&](Scalar part) { return bounds_.of(part).is_within(room.low, room.high); };
  // The cast goes around each base, so what happens inside a base keeps its dtype.
  const auto term_fits = [&](const Term& term) {
    return fits(term.base) && fits(term.digits() * term.scale);
  };
  const bool overflows = dtype.bits < value->dtype.bits &&
                         !(fits(value) && std::ranges::all_of(sum.terms(), term_fits));
  return overflows ? Sum(cast(value, dtype)) : sum.cast_to(dtype);
}

Scalar Simplifier::combine(ScalarKind kind, Scalar a, Scalar b) {
  const Scalar node = unfolded(kind, a, b);
  return uses_sums_ && is_summable(node) ? visit(node) : reduce(node);
}

Scalar Simplifier::negate(Scalar condition) { return reduce(logical_not(condition)); }

Scalar Simplifier::reduce(Scalar scalar) {
  const ScalarKind kind = scalar->kind;
  if (kind == Cast) {
    const Scalar value = scalar->operands[0];
    return is_literal(value) || value->dtype == scalar->dtype ? cast(value, scalar->dtype) : scalar;
  }
  if (scalar->dtype.lanes != 1 || kind < Add || kind > Select) return scalar;
  if (kind == Not && scalar->operands[0]->kind == Int) return logical_not(scalar->operands[0]);
  if (kind == Not) {
    // The opposite of a simplified comparison is simplified too, and must not come back here.
    const Scalar inner = scalar->operands[0];
    const Scalars sides = inner->operands;
    if (inner->kind == Less) return unfolded(LessEqual, sides[1], sides[0]);
    if (inner->kind == LessEqual) return unfolded(Less, sides[1], sides[0]);
    if (inner->kind == Equal) return unfolded(NotEqual, sides[0], sides[1]);
    if (inner->kind == NotEqual) return unfolded(Equal, sides[0], sides[1]);
  }
  if (is_binary(kind)) {
    const Scalar a = scalar->operands[0];
    const Scalar b = scalar->operands[1];
    if (is_literal(a) || is_literal(b)) {
      const Scalar folded = binary(kind, a, b);
      if (!same(folded, scalar)) return folded;
    }
    if (kind == Greater) return combine(Less, b, a);
    if (kind == GreaterEqual) return combine(LessEqual, b, a);
    if (scalar->dtype.is_bool() && bounds_.is_assumed(scalar)) return bool_imm(true);
    if (is_index(a->dtype)) {
      if (const Scalar decided = reduce_by_bounds(scalar)) return decided;
      if (kind == Less) return reduce_less(a, b);
      if (kind == LessEqual) return reduce_less_equal(a, b);
      if (kind == NotEqual) return reduce_not_equal(a, b);
    }
  }
  const Scalar rewritten = apply_rules(scalar);
  return rewritten ? rewritten : scalar;
}

// Null where bounds and strides do not settle it.
Scalar Simplifier::reduce_by_bounds(Scalar scalar) {
  const ScalarKind kind = scalar->kind;
  const Scalar a = scalar->operands[0];
  const Scalar b = scalar->operands[1];
  if (kind == FloorMod && as_int(b) > 0) {
    const Stride stride = stride_of(a);
    if (stride.step % b->int_value != 0) return {};
    return int_imm(floor_remainder(stride.offset, b->int_value), a->dtype);
  }
  if (kind < Min) return {};
  if (kind == Min || kind == Max) {
    // No cleverer than TVM, which leaves max(n * 2, n).
    const auto offset = Sum::flatten(a).add(Sum::flatten(b), -1).as_constant();
    const Interval gap = offset ? Interval{*offset, *offset} : bounds_.of(a) - bounds_.of(b);
    if (gap.high <= 0) return kind == Min ? a : b;
    if (gap.low >= 0) return kind == Min ? b : a;
    return {};
  }
  const Interval gap = difference(a, b);
  if (kind == Less || kind == LessEqual) {
    const int64_t limit = kind == Less ? -1 : 0;
    return gap.high <= limit || gap.low > limit ? bool_imm(gap.high <= limit) : Scalar();
  }
  if (gap.is_within(0, 0)) return bool_imm(kind == Equal);
  const bool differ = gap.low > 0 || gap.high < 0 || stride_of(unfolded(Sub, a, b)).offset != 0;
  return differ ? bool_imm(kind == NotEqual) : Scalar();
}

Scalar Simplifier::reduce_less(Scalar a, Scalar b) {
  if (const Scalar divided = uses_sums_ ? divide_out_common_factor(a, b) : Scalar()) return divided;
  const Scalar less = unfolded(Less, a, b);
  if (const Scalar rewritten = apply_rules(less)) return rewritten;
  if (const Scalar gathered = gather_offsets(a, b)) return gathered;
  return less;
}

Scalar Simplifier::reduce_less_equal(Scalar a, Scalar b) {
  const Scalar greater = unfolded(Less, b, a);
  Scalar opposite = apply_rules(greater);
  if (!opposite) opposite = gather_offsets(b, a);
  const Scalar result = negate(opposite ? opposite : greater);
  if (result->kind != LessEqual) return result;
  const Scalars sides = result->operands;
  return difference(sides[0], sides[1]).low >= 0 ? combine(Equal, sides[0], sides[1]) : result;
}

Scalar Simplifier::reduce_not_equal(Scalar a, Scalar b) {
  const Interval gap = difference(a, b);
  if (gap.low >= 0) return combine(Less, b, a);
  if (gap.high <= 0) return combine(Less, a, b);
  return negate(combine(Equal, a, b));
}

// With j in range(4), `i * 4 + j < 8` is `i < 2`.
Scalar Simplifier::divide_out_common_factor(Scalar a, Scalar b) {
  const Sum sum = visit_sum(unfolded(Sub, a, b));
  int64_t factor = 0;
  for (const Term& term : sum.terms()) {
    if (term.scale != 1 && term.scale != -1) factor = std::gcd(factor, term.scale);
  }
  if (factor <= 1 || sum.constant() % factor != 0) return {};
  const auto [quotient, rest] = sum.separate(factor);
  if (!rest.interval(bounds_).is_within(0, factor - 1)) return {};
  return combine(Less, quotient.to_scalar(), int_imm(0, a->dtype));
}

// `a < b` with one positive literal at most: `x - 2 < y - 5` is `x + 3 < y`.
Scalar Simplifier::gather_offsets(Scalar a, Scalar b) {
  const auto [left, left_offset] = split_offset(a);
  const auto [right, right_offset] = split_offset(b);
  if (left_offset == 0 && right_offset == 0) return {};
  const int64_t offset =
      Sum(int_imm(right_offset, a->dtype)).add(Sum(int_imm(left_offset, a->dtype)), -1).constant();
  if (offset == 0) return combine(Less, left, right);
  if (offset == 1) return combine(LessEqual, left, right);
  if (offset < 0) return right_offset == 0 ? Scalar() : combine(Less, left + -offset, right);
  return left_offset == 0 ? Scalar() : combine(Less, left, right + offset);
}

Scalar Simplifier::apply_rules(Scalar scalar) {
  if (rule_depth_ >= max_rule_depth || rules_left_ <= 0) return {};
  const DType dtype = operand_dtype(scalar);
  for (const Rule& rule : rules_for(scalar->kind)) {
    if (rule.needs_indices && !is_index(dtype)) break;
    Match match;
    if (!match.unify(rule.pattern, scalar) || (rule.guard && !holds(rule.guard, match))) continue;
    --rules_left_;
    const ScopedValue deeper(rule_depth_, rule_depth_ + 1);
    return instantiate(rule.result, match, dtype);
  }
  return {};
}

// Each part of a guard has only literals, or compares a placeholder with literals.
bool Simplifier::holds(Scalar guard, const Match& match) const {
  const Scalars sides = guard->operands;
  if (guard->kind == And) return holds(sides[0], match) && holds(sides[1], match);
  if (const auto value = match.evaluate(guard)) return *value != 0;
  const Interval interval = bounds_.of(match[sides[0]]);
  const int64_t limit = *match.evaluate(sides[1]);
  return guard->kind == Less ? interval.high < limit : interval.low >= limit;
}

Scalar Simplifier::instantiate(Scalar formula, const Match& match, DType dtype) {
  if (is_var(formula)) return match[formula];
  if (const auto value = match.evaluate(formula)) {
    if (formula->dtype.is_bool()) return bool_imm(*value != 0);
    if (is_index(dtype)) return Sum(int_imm(*value, dtype)).to_scalar();
    return cast(int_imm(*value), dtype);
  }
  const auto operands =
      map_each(formula->operands, [&](Scalar part) { return instantiate(part, match, dtype); });
  if (formula->kind == Not) return negate(operands[0]);
  if (formula->kind == Select) return reduce(select(operands[0], operands[1], operands[2]));
  return combine(formula->kind, operands[0], operands[1]);
}

}  // namespace relax
