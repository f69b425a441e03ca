#include "core/passes/parameters/weight_fetcher.h"

#include "core/ir/walk.h"
#include "core/passes/parameters/weights.h"
#include "core/support/limits.h"

namespace relax::passes {

WeightFetcher::WeightFetcher(List<const Var*> weights, FaultNotes notes)
    : weights_(weights), notes_(notes) {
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
    if (const Expr earlier = value_or(only_fetches_, index->second)) return earlier;
    const Expr fetched = fetch(index->second);
    if (only_fetches_.contains(index->second)) only_fetches_[index->second] = fetched;
    return fetched;
  }
  expr = Rewriter::rewrite(expr);
  List<StructInfo> written;
  if (expr->as<ShapeExpr>() || expr->as<PrimValue>()) written = {expr->sinfo};
  if (const auto* call = expr->as<Call>()) written = call->sinfo_args;
  for (const Scalar size : size_vars_in(tuple_sinfo(written))) define(size);
  return expr;
}

std::optional<size_t> WeightFetcher::index_of(Expr weight) const {
  return indices_.contains(weight) ? std::optional(indices_.at(weight)) : std::nullopt;
}

void WeightFetcher::fetch_overwritten_once(const Function* function, Aliasing& aliasing,
                                           FunctionRef<std::optional<size_t>(Expr)> index_of) {
  if (!aliasing.has_writes()) return;
  // Where the first use puts the fetch. Null for a place that all of the function can see.
  HashMap<size_t, const void*> homes;
  const auto note_uses = [&](Expr value, const void* home) {
    for_each_expr(value, [&](Expr part) {
      const std::optional<size_t> index = index_of(part);
      if (!index || !aliasing.is_overwritten(part)) return;
      only_fetches_.try_add(*index);
      auto [first, is_first] = homes.try_add(*index, home);
      if (is_first || !first || (first == home && home != value)) return;
      first = nullptr;
      fetched_first_.push_back(*index);
      notes_.tvm_differs(function->origins,
                         "fetches a weight again after an in-place call has overwritten it");
    });
  };
  for (const BindingBlock& block : function->body->blocks) {
    for (const Binding& binding : block.bindings) {
      const bool is_nested = binding.value->as<If>() || binding.value->as<Function>();
      const void* home = block.is_dataflow ? &block : nullptr;
      note_uses(binding.value, is_nested ? binding.value : home);
    }
  }
  note_uses(function->body->result, nullptr);
}

void WeightFetcher::define(Scalar size) {
  if (is_defined(size) || !size_sources_.contains(size)) return;
  const Var* weight = weights_[size_sources_.at(size)];
  const ScopedValue deeper(depth_, depth_ + 1);
  if (depth_ > limits::nesting) {
    fail("no order of fetching the weights gives the size ", size->name,
         " before it is needed; make it the size of an input");
  }
  notes_.tvm_differs(
      origins, cat("uses the size ", size->name, " before it fetches the weight that gives it"));
  rewrite(weight);
}

const Function* WeightFetcher::with_fetches(const Function* function, List<const Var*> params,
                                            Attrs attrs) {
  const ScopedValue where(origins, function->origins);
  const Seq* body = located(origins, [&] {
    return build_body(params, [&] {
      for (const size_t index : fetched_first_) rewrite(weights_[index]);
      return rewrite_scope(function->body);
    });
  });
  return infer_function(params, body, in_terms_of(params, function->result_sinfo()),
                        function->is_pure(), attrs, function->origins);
}

}  // namespace relax::passes
