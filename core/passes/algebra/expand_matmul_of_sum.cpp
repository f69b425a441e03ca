// Multiplies out a product with a sum.
//
//   w = R.add(a, b)                 p = R.matmul(x, a)
//   y = R.matmul(x, w)       =>     q = R.matmul(x, b)
//                                   y = R.add(p, q)
//
// That is more work by itself. It pays where b is a product of two thin matrices, as in LoRA:
// AdjustMatmulOrder can then avoid ever making b.
#include "core/ir/module_walk.h"
#include "core/passes/algebra/algebra.h"
#include "core/passes/algebra/identities.h"

namespace relax::passes {
namespace {

using namespace algebra;
using namespace dpl;

// Whether `term` can take the place of `sum` in a product: it is not broadcast along the rows.
bool has_all_rows(StructInfo term, StructInfo sum, bool is_permuted) {
  if (term->ndim != sum->ndim && (is_permuted || term->ndim < 2)) return false;
  if (!term->dims || term->dims->empty()) return true;
  for (int back = 1; back <= term->ndim; ++back) {
    const bool matters = is_permuted || back == std::min(term->ndim, 2);
    if (matters && is_int((*term->dims)[term->ndim - back], 1) &&
        !(sum->dims && is_int((*sum->dims)[sum->ndim - back], 1)))
      return false;
  }
  return true;
}

const Function* expand(const Function* function, const Surroundings& around, Refusals& decline) {
  const Pattern x = wildcard();
  const Pattern a = wildcard();
  const Pattern b = wildcard();
  const Pattern sum = a + b;
  const Pattern permuted = is_op("permute_dims")(sum);
  const Pattern product = is_op("matmul")(x, sum | permuted);
  const std::unordered_set<Expr> weights = known_weights(function);

  const auto distribute = [&](const MatchSite& match) -> Expr {
    if (weights.contains(match[a]) && weights.contains(match[b]))
      return decline(match.origins, "both terms are weights, which can be added ahead of time");
    if (!keeps_dtype(match.call(product)))
      return decline.unlike_tvm(match.origins,
                                "out_dtype would have the terms added in another dtype");
    const Call* permute = match.call(permuted);
    std::vector<Expr> products;
    const Expr input = operand(match, x);
    for (const Pattern part : {a, b}) {
      Expr term = operand(match, part);
      if (term->sinfo->ndim == 1 && match[sum]->sinfo->ndim > 1 && !permute)
        return decline.unlike_tvm(match.origins,
                                  "a term is a vector, which alone gives another product");
      if (!term->sinfo->is_tensor() ||
          !has_all_rows(term->sinfo, match[sum]->sinfo, permute != nullptr))
        return decline(match.origins, "a term is broadcast, and does not fit the product alone");
      if (permute) term = op("permute_dims", {term}, permute->attrs);
      products.push_back(op("matmul", {input, term}));
    }
    return op("add", products);
  };
  return apply_rules(function, {{product, distribute}}, around);
}

}  // namespace

Module expand_matmul_of_sum(const Module& module, PassContext& context) {
  Refusals decline(context, "this product is not expanded");
  return map_in_surroundings(module, context,
                             [&](const Function* function, const Surroundings& around) {
                               return expand(function, around, decline);
                             });
}

}  // namespace relax::passes
