// Brackets a product of three matrices in the cheaper way.
//
//   w = R.matmul(a, b)              t = R.matmul(x, a)
//   y = R.matmul(x, w)       =>     y = R.matmul(t, b)
//
// With x of (1, 4096), a of (4096, 8) and b of (8, 4096), the left takes 2,304 times as many
// multiplications. Symbolic sizes are taken to be at least 1, and within any bounds that the
// function's attributes give. Two weights are multiplied first whatever that costs, since
// LiftTransformParams can then do it ahead of time.

#include "core/ir/module_walk.h"
#include "core/ops/shapes.h"
#include "core/passes/algebra/adjust_matmul_order/cost.h"
#include "core/passes/algebra/algebra.h"
#include "core/passes/algebra/identities.h"

namespace relax::passes {
namespace {

using namespace algebra;
using namespace dpl;

// A product with a vector loses an axis, which the other order would take for another.
bool is_associative(size_t a_rank, size_t b_rank, size_t c_rank) {
  return b_rank == 2 || (b_rank > 2 && c_rank > 1 && (a_rank > 1 || c_rank == 2));
}

bool is_transpose(Expr permute) {
  const int rank = permute->sinfo->ndim;
  if (rank < 2) return false;
  std::vector<int64_t> axes = permutation_of(permute->as<Call>());
  for (int64_t& axis : axes) axis = (axis + rank) % rank;
  return axes == ops::transposition(rank);
}

// All that TVM asks of a permutation.
bool has_shape_of_transpose(Expr permute) {
  if (is_transpose(permute)) return true;
  const StructInfo before = permute->as<Call>()->args[0]->sinfo;
  if (before->ndim < 2 || !before->dims || !permute->sinfo->dims) return false;
  const auto size_of = [&](int64_t axis) { return (*before->dims)[axis]; };
  return same(*permute->sinfo->dims, Scalars(map_each(ops::transposition(before->ndim), size_of)));
}

struct Factor {
  Expr value;
  Scalars shape;
};

Factor transposed(const Factor& factor) {
  const auto axes = ops::transposition(static_cast<int>(factor.shape.size()));
  return {op("permute_dims", {factor.value}, {{"axes", axes.size() == 2 ? Attr() : Attr(axes)}}),
          map_each(axes, [&](int64_t axis) { return factor.shape[axis]; })};
}

const Function* adjust(const Function* function, const Surroundings& around, Refusals& decline) {
  const Pattern matmul = is_op("matmul");
  const Pattern p = wildcard();
  const Pattern q = wildcard();
  const Pattern other = wildcard();
  const Pattern inner = matmul(p, q);
  const Pattern flipped = is_op("permute_dims")(inner).where(has_shape_of_transpose);
  const Pattern flipped_on_left = matmul(flipped, other);
  const Pattern on_left = matmul(inner, other);
  const Pattern others = flipped_on_left | matmul(other, flipped) | on_left;
  const Pattern on_right = matmul(other, inner);
  const std::unordered_set<Expr> weights = known_weights(function);
  const SizeLimits limits(function);

  const auto reorder = [&](const MatchSite& match) -> Expr {
    const auto refuse = [&](std::string_view reason) { return decline(match.origins, reason); };
    const Pattern outer = match.find(on_right) ? on_right : others;
    if (const Call* last = match.call(q);
        outer == on_right && last && last->op == match.call(inner)->op)
      return refuse("TVM 0.25 leaves a(b(cd)) as it is");
    std::vector<Factor> factors;
    for (const Pattern part : {p, q, other}) {
      if (!match[part]->sinfo->dims) return refuse("the shape of a factor is not known");
      factors.push_back({operand(match, part), *match[part]->sinfo->dims});
    }
    if (match.find(flipped)) {
      if (factors[0].shape.size() < 2 || factors[1].shape.size() < 2)
        return refuse("a vector cannot be transposed");
      factors = {transposed(factors[1]), transposed(factors[0]), factors[2]};
    }
    const bool is_left_first = match.find(on_left) || match.find(flipped_on_left);
    if (!is_left_first) factors = {factors[2], factors[0], factors[1]};
    const Factor& a = factors[0];
    const Factor& b = factors[1];
    const Factor& c = factors[2];
    if (b.shape.size() < 2)
      return refuse("with a vector in the middle the other order computes something else");

    const bool left_is_known = weights.contains(a.value) && weights.contains(b.value);
    const bool right_is_known = weights.contains(b.value) && weights.contains(c.value);
    if (left_is_known && right_is_known) return refuse("all three factors are weights");
    const Order weights_first = left_is_known ? Order::LeftFirst : Order::RightFirst;
    const Order order = left_is_known || right_is_known
                            ? weights_first
                            : cheaper_order(a.shape, b.shape, c.shape, limits);
    if (order == Order::Undecided) return refuse("neither order is sure to be cheaper");
    if (!keeps_dtype(match.call(inner)) || !keeps_dtype(match.call(outer)))
      return decline.unlike_tvm(match.origins,
                                "out_dtype makes one of the products convert its operands");
    if (match.find(flipped) && !is_transpose(match[flipped]))
      return decline.unlike_tvm(match.origins, "the permutation is no transpose");
    if (!is_associative(a.shape.size(), b.shape.size(), c.shape.size())) {
      if ((order == Order::LeftFirst) == is_left_first) return nullptr;
      return decline.unlike_tvm(
          match.origins, "with a vector in this place the other order computes something else");
    }
    return order == Order::LeftFirst ? op("matmul", {op("matmul", {a.value, b.value}), c.value})
                                     : op("matmul", {a.value, op("matmul", {b.value, c.value})});
  };
  // In a longer chain the result depends on what a match sees of its neighbours, and TVM's goes on
  // seeing an a(bc) that it has replaced.
  return apply_rules(function,
                     {{others, reorder},
                      {.pattern = on_right, .replace = reorder, .leaves_old_value_in_sight = true}},
                     around);
}

}  // namespace

Module adjust_matmul_order(const Module& module, PassContext& context) {
  Refusals decline(context, "these products keep their order");
  return map_in_surroundings(module, context,
                             [&](const Function* function, const Surroundings& around) {
                               return adjust(function, around, decline);
                             });
}

}  // namespace relax::passes
