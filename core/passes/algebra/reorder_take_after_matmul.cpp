// Multiplies by a whole table of weights, and picks from the result.
//
//   w = R.take(table, picks, axis=1)            t = R.matmul(x, table)
//   y = R.matmul(x, w)                   =>     y = R.take(t, picks, axis=1)
//
// The product then has the same weights on every call, whatever is picked.
#include "core/ir/scalar_ops.h"
#include "core/passes/algebra/algebra.h"
#include "core/passes/algebra/identities.h"

namespace relax::passes {
namespace {

using namespace algebra;
using namespace dpl;

// Each item of a batch picks its own matrix. The matrices are laid side by side, every item is
// multiplied by all of them, and item i then keeps what pick i gives.
Expr pick_matrices(Expr x, Expr table, Expr picks, const Call* matmul, const Call* take) {
  const Scalars input = *x->sinfo->dims;
  const Scalars sizes = *table->sinfo->dims;
  const Expr by_row = op("permute_dims", {table}, {{"axes", std::vector<int64_t>{1, 0, 2}}});
  const Expr wide = op("reshape", {by_row, shape_expr({sizes[1], sizes[0] * sizes[2]})});
  const Expr all = op("reshape", {op("matmul", {x, wide}, matmul->attrs),
                                  shape_expr({input[0], input[1], sizes[0], sizes[2]})});
  const Expr picked = op("take", {all, picks}, take->attrs.with("axis", int64_t{2}));
  return op("einsum", {tuple_expr({picked})}, {{"subscripts", Name("ijik->ijk")}});
}

}  // namespace

Module reorder_take_after_matmul(const Module& module, PassContext& context) {
  Refusals decline(context, "R.take stays before this product");
  const Pattern input = wildcard();
  const Pattern weights = wildcard();
  const Pattern indices = wildcard();
  const Pattern taken = is_op("take")(weights, indices);
  const Pattern product = is_op("matmul")(input, taken);

  const auto reorder = [&](const MatchSite& match) -> Expr {
    const auto refuse = [&](std::string_view reason) { return decline(match.origins, reason); };
    const Expr x = operand(match, input);
    const Expr table = operand(match, weights);
    const Expr picks = operand(match, indices);
    const Call* matmul = match.call(product);
    const Call* take = match.call(taken);
    const int rank = table->sinfo->ndim;
    if (matmul->sinfo->ndim == unknown_rank) return refuse("a rank is not known");
    if (picks->sinfo->ndim != 1) return refuse("its indices are not a vector");
    if (rank < 2)
      return decline.unlike_tvm(match.origins,
                                "R.take picks along the axis that the product sums over");

    const int64_t axis = take->attrs.at("axis").to_int();
    const auto note_lost_attrs = [&] {
      if (take->attrs.at("mode").to_string() != "fast" || !keeps_dtype(matmul))
        context.tvm_differs(match.origins,
                            "forgets the mode of R.take and the out_dtype of R.matmul");
    };
    if (axis == rank - 1) {
      note_lost_attrs();
      return op("take", {op("matmul", {x, table}, matmul->attrs), picks},
                take->attrs.with("axis", int64_t{matmul->sinfo->ndim - 1}));
    }
    if (axis < 0) return refuse("its axis is negative; count it from the front");
    if (axis != 0 || rank != 3 || x->sinfo->ndim != 3)
      return refuse("it picks neither columns nor one matrix for each item of a batch");
    if (!x->sinfo->dims || !table->sinfo->dims || !picks->sinfo->dims)
      return refuse("a shape is not known");
    if (!match.analyzer.proves_equal(x->sinfo->dims->front(), picks->sinfo->dims->front()))
      return refuse("the batch may not have one item for each index");
    note_lost_attrs();
    return pick_matrices(x, table, picks, matmul, take);
  };
  return apply_rules(module, {{product, reorder}}, context);
}

}  // namespace relax::passes
