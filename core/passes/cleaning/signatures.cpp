#include "core/passes/cleaning/signatures.h"

#include "core/ir/walk.h"

namespace relax {
namespace {

void spread_into(std::vector<Expr>& leaves, Expr value, StructInfo sinfo, Builder& builder) {
  if (!sinfo->is_tuple()) {
    leaves.push_back(builder.to_leaf(value));
    return;
  }
  if (sinfo->is_void()) return;
  const Expr tuple = builder.to_leaf(value);
  for (size_t i = 0; i < sinfo->fields.size(); ++i) {
    spread_into(leaves, tuple_item(tuple, i), sinfo->fields[i], builder);
  }
}

}  // namespace

const GlobalVar* global_callee(Expr expr) {
  const auto* call = expr->as<Call>();
  return call && call->callee ? call->callee->as<GlobalVar>() : nullptr;
}

std::unordered_set<std::string_view> functions_used_as_values(const Module& module) {
  std::unordered_set<std::string_view> names;
  for (const Global& global : module.functions()) {
    // A call's callee is visited straight after the call.
    bool is_callee = false;
    for_each_expr(global.function, [&](Expr expr) {
      const auto* named = expr->as<GlobalVar>();
      if (named && !is_callee && module.find_as<Function>(named->name)) names.insert(named->name);
      is_callee = global_callee(expr) != nullptr;
    });
  }
  return names;
}

std::vector<Global> changeable_functions(const Module& module) {
  const std::unordered_set<std::string_view> used_as_values = functions_used_as_values(module);
  std::vector<Global> functions = module.functions();
  std::erase_if(functions, [&](const Global& global) {
    return !global.function->as<Function>() || is_public(global.function) ||
           used_as_values.contains(global.name);
  });
  return functions;
}

Expr CallUpdater::rewrite(Expr expr) {
  const GlobalVar* callee = global_callee(expr);
  if (!callee || !has_changed(callee->name)) return Rewriter::rewrite(expr);
  Call call = *expr->as<Call>();
  call.args = rewrite_each(call.args, [&](Expr arg) { return rewrite(arg); });
  return normalize(update_call(callee->name, &call));
}

std::vector<Expr> spread_tuples(const Call* call, Builder& builder) {
  const List<StructInfo> params = call->callee->sinfo->fields;
  std::vector<Expr> leaves;
  for (size_t i = 0; i < params.size(); ++i) spread_into(leaves, call->args[i], params[i], builder);
  return leaves;
}

Scalar size_passed_to(std::string_view callee, Scalar var, const ScalarMap& sizes) {
  const Scalar size = value_or(sizes, var);
  if (!size) {
    fail("the arguments of ", callee, " do not say what its size ", var->name,
         " is; give them shapes with R.match_cast");
  }
  return size;
}

}  // namespace relax
