#include "core/builder/substitution.h"

#include "core/builder/rewriter.h"

namespace relax {
namespace {

class Substituter : public Rewriter {
 public:
  Substituter(const VarMap& values, const ScalarMap& sizes, bool renews_variables)
      : renews_variables_(renews_variables) {
    keeps_declared_results = true;
    for (const auto& [var, value] : values) replace(var, value);
    for (const auto& [var, size] : sizes) replace_size(var, size);
  }

 private:
  const Var* rewrite_definition(const Var* var) override {
    return Rewriter::rewrite_definition(renews_variables_ ? make(*var) : var);
  }

  bool renews_variables_;
};

}  // namespace

StructInfo substitute(StructInfo type, const ScalarMap& sizes) {
  if (!type->has_size_vars) return type;
  return rewrite_sizes(type, [&](Scalar size) { return substitute(size, sizes); });
}

const Function* substitute(const Function* function, const VarMap& values, const ScalarMap& sizes) {
  std::vector<const Var*> params = function->params.to_vector();
  std::erase_if(params, [&](const Var* param) { return values.contains(param); });
  return Substituter(values, sizes, false).rewrite_function(with_params(function, params));
}

const Function* with_fresh_variables(const Function* function, const ScalarMap& sizes) {
  return Substituter({}, sizes, true).rewrite_function(function);
}

const Function* with_params(const Function* function, List<const Var*> params) {
  return make_function(params, function->body, function->result_sinfo(), function->is_pure(),
                       function->attrs, function->origins);
}

}  // namespace relax
