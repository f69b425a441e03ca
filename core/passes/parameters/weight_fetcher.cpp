#include "core/passes/parameters/weight_fetcher.h"

#include "core/ir/walk.h"
#include "core/passes/parameters/weights.h"
#include "core/support/limits.h"

namespace relax::passes {

WeightFetcher::WeightFetcher(List<const Var*> weights) : weights_(weights) {
  for (size_t i = 0; i < weights.size(); ++i) {
    indices_[weights[i]] = i;
    for (const Scalar size : definable_size_vars(weights[i]->sinfo)) size_sources_.emplace(size, i);
  }
}

Expr WeightFetcher::rewrite(Expr expr) {
  if (const auto index = indices_.find(expr); index != indices_.end()) {
    const std::vector<Scalar> own = definable_size_vars(expr->sinfo);
    for (const Scalar size : size_vars_in(expr->sinfo)) {
      if (!contains(own, size)) define(size);
    }
    return fetch(index->second);
  }
  expr = Rewriter::rewrite(expr);
  List<StructInfo> written;
  if (expr->as<ShapeExpr>() || expr->as<PrimValue>()) written = {expr->sinfo};
  if (const auto* call = expr->as<Call>()) written = call->sinfo_args;
  for (const Scalar size : size_vars_in(tuple_sinfo(written))) define(size);
  return expr;
}

void WeightFetcher::define(Scalar size) {
  if (is_defined(size) || !size_sources_.contains(size)) return;
  const Var* weight = weights_[size_sources_.at(size)];
  const ScopedValue deeper(depth_, depth_ + 1);
  if (depth_ > limits::nesting) {
    fail("no order of fetching the weights gives the size ", size->name,
         " before it is needed; make it the size of an input");
  }
  rewrite(weight);
}

const Function* WeightFetcher::with_fetches(const Function* function, List<const Var*> params,
                                            Attrs attrs) {
  const ScopedValue where(origins, function->origins);
  const Seq* body = located(
      origins, [&] { return build_body(params, [&] { return rewrite_scope(function->body); }); });
  return infer_function(params, body, in_terms_of(params, function->result_sinfo()),
                        function->is_pure(), attrs, function->origins);
}

}  // namespace relax::passes
