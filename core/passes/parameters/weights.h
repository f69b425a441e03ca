// A function with the attribute "num_input" takes that many inputs, which change from call to call,
// and then its weights, which do not.
#pragma once

#include "core/builder/rewriter.h"
#include "core/passes/pass.h"

namespace relax::passes {

inline constexpr std::string_view num_input_attr = "num_input";
// How the name of a function that prepares weights ends.
inline constexpr std::string_view transform_suffix = "transform_params";

inline bool has_num_input(Expr function) {
  return function->as<Function>() && attrs_of(function).has(num_input_attr);
}

// Without the attribute, every parameter is a weight. Each fails where the count is out of range.
List<const Var*> inputs_of(const Function* function);
List<const Var*> weights_of(const Function* function);

Attrs with_num_input(Attrs attrs, size_t count);

// Whether any function has the attribute. Where none has, says that `pass` therefore has no work.
bool check_num_input(const Module& module, std::string_view pass, PassContext& context);

// `sinfo` without the shapes that `params` do not say.
StructInfo in_terms_of(List<const Var*> params, StructInfo sinfo);

// Rebuilds a function so that it fetches its weights when it needs them, and no longer takes them.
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
