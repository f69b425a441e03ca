#include "core/analysis/scopes.h"

#include <unordered_set>

#include "core/ir/structural_key.h"
#include "core/ir/walk.h"

namespace relax {

std::vector<const Var*> free_vars(Expr expr) {
  std::unordered_set<const Var*> known;
  for_each_binding(expr, [&](const Binding& binding) { known.insert(binding.var); });
  std::vector<const Var*> vars;
  for_each_expr(expr, [&](Expr part) {
    if (const auto* function = part->as<Function>())
      known.insert(function->params.begin(), function->params.end());
    if (const auto* var = part->as<Var>(); var && known.insert(var).second) vars.push_back(var);
  });
  return vars;
}

std::vector<Scalar> size_vars_defined_in(const Function* function) {
  std::vector<StructInfo> types{types_of(function->params)};
  for_each_binding(function, [&](const Binding& binding) {
    if (binding.cast) types.push_back(binding.cast);
    if (const auto* local = binding.value->as<Function>()) types.push_back(types_of(local->params));
  });
  return definable_size_vars(tuple_sinfo(types));
}

const Function* as_function(const Seq* seq, List<const Var*> params) {
  return make_function(params, seq, object_sinfo(), false);
}

StructInfo types_of(List<const Var*> vars) {
  return tuple_sinfo(map_each(vars, [](const Var* var) { return var->sinfo; }));
}

std::unordered_set<const Var*> used_vars(Expr expr) {
  std::unordered_set<const Var*> used;
  for_each_use(expr, [&](const Var* var) { used.insert(var); });
  return used;
}

std::string signature_key(List<const Var*> params, StructInfo result, bool is_pure) {
  const Seq* empty = make(Seq{tuple_sinfo({}), {}, tuple_expr({})});
  return structural_key(make_function(params, empty, result, is_pure));
}

}  // namespace relax
