#include "core/passes/cleaning/signatures.h"

#include "core/analysis/call_graph.h"
#include "core/analysis/num_input.h"
#include "core/analysis/rename_globals.h"
#include "core/builder/substitution.h"
#include "core/ir/function_attrs.h"
#include "core/ir/module_walk.h"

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

std::vector<Global> changeable_functions(const Module& module) {
  const std::unordered_set<std::string_view> used_as_values = functions_used_as_values(module);
  std::vector<Global> functions = module.functions();
  std::erase_if(functions, [&](const Global& global) {
    return !global.function->as<Function>() || is_public(global.function) ||
           used_as_values.contains(global.name);
  });
  return functions;
}

void remark_on_unchangeable_functions(const Module& module, PassContext& context) {
  const auto used_as_values = functions_used_as_values(module);
  bool has_private = false;
  for (const auto& [name, function] : relax_functions(module)) {
    if (is_public(function)) continue;
    has_private = true;
    if (used_as_values.contains(name)) {
      context.remark(function->origins,
                     cat(name,
                         " is left as it is: it is used as a value, so not all its "
                         "calls are known"));
    }
  }
  if (!has_private) {
    context.remark({},
                   "no Relax function is private, and a public one may be called from "
                   "outside; mark helpers with @R.function(private=True)");
  }
}

Module with_changed_last(Module module, const std::vector<Global>& changed) {
  std::unordered_set<std::string_view> names;
  for (const Global& global : changed) names.insert(global.name);
  module.remove_if([&](const Global& global) { return names.contains(global.name); });
  for (const Global& global : changed) module.set(global.name, global.function);
  return module;
}

Attrs with_inputs_counted(const Function* function, FunctionRef<size_t(const Var*)> count_for,
                          FaultNotes notes) {
  if (!has_num_input(function)) return function->attrs;
  const size_t before = function->params.size() - hinted_weights(function).size();
  size_t after = 0;
  for (const Var* input : function->params.slice(0, before)) after += count_for(input);
  if (after == before) return function->attrs;
  notes.tvm_differs(
      function->origins,
      cat("leaves num_input as it was, although the function now has ", counted(after, "input")));
  return with_num_input(function->attrs, after);
}

Module with_copies_for_callers(const Module& before, Module after, FaultNotes notes) {
  HashSet<std::string_view> called;
  NameSupply names;
  for (const Global& global : after.functions()) names.fresh(global.name);
  for (const auto& [name, function] : relax_functions(before))
    for_each_global(function, [&](std::string_view callee) { called.insert(callee); });
  NewNames renamed;
  for (const auto& [name, original] : relax_functions(before)) {
    const auto* changed = after.find_as<Function>(name);
    if (!called.contains(name) || !changed || changed->params == original->params) continue;
    const Name copy = names.fresh(cat(name, "_original"));
    // The two trade places, so that renaming takes the calls along with the copy.
    after.set(copy, after.find(name));
    after.set(name, without_attr(without_attr(with_fresh_variables(original), symbol_attr),
                                 num_input_attr));
    renamed[name] = copy;
    renamed[copy] = name;
    notes.tvm_differs(
        original->origins,
        cat("changes what ", name, " takes, but not its calls in the module; here they go to ",
            copy, ", which is the function as it was"));
  }
  return renamed.empty() ? after : rename_globals(after, renamed);
}

Expr CallUpdater::rewrite(Expr expr) {
  const GlobalVar* callee = global_callee(expr);
  if (!callee || !has_changed(callee->name)) return Rewriter::rewrite(expr);
  Call call = *expr->as<Call>();
  call.args = rewrite_each(call.args, [&](Expr arg) { return rewrite(arg); });
  return normalize(update_call(callee->name, &call));
}

Expr spread_param(const Var* param, std::vector<const Var*>& params) {
  if (!param->sinfo->is_tuple()) return params.emplace_back(param);
  std::vector<Expr> fields;
  for (const StructInfo field : param->sinfo->fields) {
    fields.push_back(spread_param(make_var(cat(param->name, "_", fields.size()), field), params));
  }
  return tuple_expr(fields);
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
