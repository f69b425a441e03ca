// Rebuilds a function so that it fetches its weights when it needs them, and no longer takes them.
#pragma once

#include "core/builder/rewriter.h"

namespace relax::passes {

class WeightFetcher : public Rewriter {
 public:
  explicit WeightFetcher(List<const Var*> weights);

  Expr rewrite(Expr expr) override;

 protected:
  // Emits what gives the weight at `index`, as a match_cast to its type.
  virtual Expr fetch(size_t index) = 0;

  // `function`, taking `params` and with this rewriter's version of its body.
  const Function* with_fetches(const Function* function, List<const Var*> params, Attrs attrs);

  List<const Var*> weights_;

 private:
  // Where only a weight can give `size`, fetches that weight.
  void define(Scalar size);

  std::unordered_map<Expr, size_t> indices_;
  std::unordered_map<Scalar, size_t> size_sources_;
  unsigned depth_ = 0;
};

}  // namespace relax::passes
