#include "core/analysis/size_uses.h"

#include <unordered_set>

#include "core/ir/walk.h"

namespace relax {
namespace {

void for_each_var_in(StructInfo sinfo, FunctionRef<void(Scalar)> visit) {
  // A function's type defines its own sizes.
  if (sinfo && sinfo->kind != StructKind::Func) for_each_size_var(sinfo, visit);
}

}  // namespace

void for_each_size_var(Expr expr, FunctionRef<void(Scalar)> visit) {
  std::unordered_set<Expr> tuples;  // A long one may be read once for each of its fields.
  for_each_expr(expr, [&](Expr part) {
    if (part->as<Var>() && part->sinfo->is_tuple() && !tuples.insert(part).second) return;
    if (!part->as<Seq>() && !part->as<Tuple>()) for_each_var_in(part->sinfo, visit);
  });
  for_each_binding(expr, [&](const Binding& binding) { for_each_var_in(binding.cast, visit); });
}

std::vector<Scalar> sizes_not_given_by(List<const Var*> params, const Seq* body) {
  std::unordered_set<Scalar> known;
  for (const Var* param : params) {
    for (const Scalar var : definable_size_vars(param->sinfo)) known.insert(var);
  }
  std::vector<Scalar> missing;
  const auto note = [&](Scalar var) {
    if (known.insert(var).second) missing.push_back(var);
  };
  for (const Var* param : params) for_each_size_var(param, note);
  for_each_size_var(body, note);
  return {missing.rbegin(), missing.rend()};
}

std::vector<Scalar> sizes_written_in(const Function* function) {
  std::vector<StructInfo> written;
  for_each_expr(function->body, [&](Expr part) {
    if (part->as<ShapeExpr>() || part->as<PrimValue>() || part->as<Function>())
      written.push_back(part->sinfo);
    if (const auto* call = part->as<Call>())
      written.insert(written.end(), call->sinfo_args.begin(), call->sinfo_args.end());
  });
  for_each_binding(function, [&](const Binding& binding) {
    if (binding.cast) written.push_back(binding.cast);
  });
  return size_vars_in(tuple_sinfo(written));
}

}  // namespace relax
