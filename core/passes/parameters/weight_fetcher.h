// Rebuilds a function so that it fetches its weights when it needs them, and no longer takes them.
#pragma once

#include "core/analysis/aliasing/aliasing.h"
#include "core/builder/rewriter.h"

namespace relax::passes {

class WeightFetcher : public Rewriter {
 public:
  WeightFetcher(List<const Var*> weights, FaultNotes notes);

  Expr rewrite(Expr expr) override;

 protected:
  // Emits what gives the weight at `index`, as a match_cast to its type.
  virtual Expr fetch(size_t index) = 0;

  // `function`, taking `params` and with this rewriter's version of its body.
  const Function* with_fetches(const Function* function, List<const Var*> params, Attrs attrs);

  // Fetching a weight again would undo what an in-place call has done to it. This has each such
  // weight of `function` fetched only once. `index_of` says which weight an expression reads.
  void fetch_overwritten_once(const Function* function, Aliasing& aliasing,
                              FunctionRef<std::optional<size_t>(Expr)> index_of);
  std::optional<size_t> index_of(Expr weight) const;

  List<const Var*> weights_;
  FaultNotes notes_;

 private:
  // Where only a weight can give `size`, fetches that weight.
  void define(Scalar size);

  std::unordered_map<Expr, size_t> indices_;
  std::unordered_map<Scalar, size_t> size_sources_;
  HashMap<size_t, Expr> only_fetches_;  // Null until it has been fetched.
  std::vector<size_t> fetched_first_;
  unsigned depth_ = 0;
};

}  // namespace relax::passes
