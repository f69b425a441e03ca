// Joins tensors first, and permutes them once.
//
//   p = R.permute_dims(a)                    t = R.concat((a, b), axis=0)
//   q = R.permute_dims(b)             =>     w = R.permute_dims(t)
//   w = R.concat((p, q), axis=1)
//
// CombineParallelMatmul makes the left of two linear layers. The right looks like one linear layer
// again, which libraries have kernels for.
#include "core/passes/algebra/algebra.h"
#include "core/passes/algebra/identities.h"

namespace relax::passes {
namespace {

using namespace algebra;
using namespace dpl;

// As in TVM, a join of more tensors than this is left alone.
constexpr size_t most_tensors = 11;

Expr join_first(const MatchSite& match, Pattern concat, List<Pattern> permutes, Refusals& decline) {
  const Call* first = match.call(permutes[0]);
  std::vector<Expr> tensors;
  for (const Pattern permute : permutes) {
    if (match[permute]->sinfo->ndim == unknown_rank)
      return decline(match.origins, "the rank of a tensor is not known");
    if (permutation_of(match.call(permute)) != permutation_of(first))
      return decline(match.origins, "the tensors are not all permuted by the same axes");
    tensors.push_back(operand(match, permute->parts[1]));
  }
  const Attr& written = match.call(concat)->attrs.at("axis");
  const int rank = first->sinfo->ndim;
  if (written.is_none() && rank != 1) return decline(match.origins, "R.concat has no axis");
  const int64_t axis = written.is_none() ? 0 : (written.to_int() + rank) % rank;
  const Expr joined = op("concat", {tuple_expr(tensors)}, {{"axis", permutation_of(first)[axis]}});
  return op("permute_dims", {joined}, first->attrs);
}

}  // namespace

Module reorder_permute_dims_after_concat(const Module& module, PassContext& context) {
  Refusals decline(context, "the permutations stay before this R.concat");
  std::vector<Rule> rules;
  std::vector permutes{is_op("permute_dims")(wildcard())};
  while (permutes.size() < most_tensors) {
    permutes.push_back(is_op("permute_dims")(wildcard()));
    const Pattern concat = is_op("concat")(is_tuple(permutes));
    rules.push_back({concat, [concat, permutes, &decline](const MatchSite& match) {
                       return join_first(match, concat, permutes, decline);
                     }});
  }
  return apply_rules(module, rules, context);
}

}  // namespace relax::passes
