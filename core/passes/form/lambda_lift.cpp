// Moves local functions to the top of the module, since the virtual machine has no others.
//
//                                   def main_f(a, x):
//   def main(x):                        return R.add(a, x)
//       def f(a):
//           return R.add(a, x)  =>  def main(x):
//       y = f(x)                        f = R.make_closure(cls.main_f, (x,))
//                                       y = R.invoke_pure_closure(f, (x,))
//
// What a function captured becomes extra parameters, and a closure pairs the function with their
// values. One that captures nothing is simply called by its new name.

#include <unordered_set>

#include "core/analysis/call_graph.h"
#include "core/analysis/scopes.h"
#include "core/analysis/size_uses.h"
#include "core/builder/substitution.h"
#include "core/ir/module_walk.h"
#include "core/ir/walk.h"
#include "core/ops/calls.h"
#include "core/passes/form/form.h"
#include "core/passes/pass_rewriter.h"

namespace relax::passes {
namespace {

struct LocalFunction {
  const Var* var;
  std::string short_name;  // The global function's name, then its own.
  std::string full_name;   // With those of the local functions in between.
};

void find_locals(Expr expr, std::string_view global, const std::string& path,
                 std::vector<LocalFunction>& found) {
  if (const auto* branch = expr->as<If>()) {
    find_locals(branch->then_branch, global, path, found);
    find_locals(branch->else_branch, global, path, found);
  }
  if (const auto* function = expr->as<Function>()) find_locals(function->body, global, path, found);
  if (!expr->as<Seq>()) return;
  for (const BindingBlock& block : expr->as<Seq>()->blocks) {
    for (const Binding& binding : block.bindings) {
      const bool is_function = binding.value->as<Function>();
      if (!is_function && !binding.value->as<If>()) continue;
      const std::string inner = is_function ? cat(path, "_", binding.var->name) : path;
      if (is_function) found.push_back({binding.var, cat(global, "_", binding.var->name), inner});
      find_locals(binding.value, global, inner, found);
    }
  }
}

// The short name where no other function wants it, else the full one, else that with a number.
std::unordered_map<const Var*, Name> choose_names(const Module& module) {
  std::vector<LocalFunction> unnamed;
  std::unordered_set<std::string> taken;
  for (const Global& global : module.functions()) {
    taken.emplace(global.name);
    find_locals(global.function, global.name, std::string(global.name), unnamed);
  }
  std::unordered_map<const Var*, Name> names;
  for (const auto wanted : {&LocalFunction::short_name, &LocalFunction::full_name}) {
    std::unordered_map<std::string, int> claims;
    for (const LocalFunction& local : unnamed) ++claims[local.*wanted];
    std::erase_if(unnamed, [&](const LocalFunction& local) {
      if (claims[local.*wanted] > 1 || !taken.insert(local.*wanted).second) return false;
      names[local.var] = local.*wanted;
      return true;
    });
  }
  std::unordered_map<std::string, int> numbers;
  for (; !unnamed.empty(); unnamed.pop_back()) {
    const std::string& stem = unnamed.back().full_name;
    std::string name;
    do {
      name = cat(stem, "_", numbers[stem]++);
    } while (!taken.insert(name).second);
    names[unnamed.back().var] = name;
  }
  return names;
}

// Whether the function's result is a local function that captures something.
bool returns_closure(const Function* function) {
  bool found = false;
  for_each_binding(function, [&](const Binding& binding) {
    if (binding.var != function->body->result || !binding.value->as<Function>()) return;
    for (const Var* var : free_vars(binding.value)) found = found || var != binding.var;
  });
  return found;
}

class Lifter : public PassRewriter {
 public:
  Lifter(const Module& module, PassContext& context)
      : PassRewriter(module, context), names_(choose_names(module)) {
    for (const auto& [name, function] : relax_functions(module)) {
      if (function->result_sinfo()->kind == StructKind::Func && returns_closure(function))
        closure_makers_.insert(name);
    }
  }

  bool has_work() const { return !names_.empty(); }

 private:
  // The function being lifted, as its own body sees it.
  struct Self {
    const Var* var = nullptr;
    const GlobalVar* global = nullptr;
    Exprs captured{};
  };

  static Expr closure_of(const GlobalVar* global, Exprs captured) {
    if (captured.empty()) return global;
    return call_op(ops::make_closure, {global, tuple_expr(captured)});
  }

  Expr rewrite(Expr expr) override {
    if (expr == self_.var) return to_leaf(closure_of(self_.global, self_.captured));
    return Rewriter::rewrite(expr);
  }

  void rewrite_binding(const Binding& binding) override {
    if (binding.value->as<Function>()) return lift(binding);
    const auto* call = binding.value->as<Call>();
    if (!call || !call->callee || !call->callee->as<Var>())
      return Rewriter::rewrite_binding(binding);

    std::vector<Expr> args = map_each(call->args, [&](Expr arg) { return rewrite(arg); });
    if (call->callee == self_.var) {
      args.insert(args.end(), self_.captured.begin(), self_.captured.end());
      rebind(binding, call_function(self_.global, args));
      return;
    }
    const Expr callee = rewrite(call->callee);
    const GlobalVar* maker = global_callee(resolve(callee));
    const bool has_type = callee->sinfo->kind == StructKind::Func;
    if (has_type && !(maker && closure_makers_.contains(maker->name)))
      return Rewriter::rewrite_binding(binding);
    // A closure that has lost its type is as pure as the function that it was.
    const bool is_pure = (has_type ? callee : call->callee)->sinfo->is_pure;
    if (!has_type && !is_pure)
      tvm_differs(
          "invokes this impure closure as a pure one, so that a later pass may drop its effects");
    const Op& invoke = is_pure ? ops::invoke_pure_closure : ops::invoke_closure;
    rebind(binding,
           call_op(invoke, {callee, tuple_expr(args)}, {}, {rewrite_sinfo(binding.var->sinfo)}));
  }

  void lift(const Binding& binding) {
    const auto* function = binding.value->as<Function>();
    std::vector<const Var*> params = function->params.to_vector();
    std::vector<const Var*> outer_vars;
    std::vector<Expr> outer_values;
    for (const Var* var : free_vars(function)) {
      if (var == binding.var) continue;
      if (names_.contains(var) && var != self_.var)
        tvm_differs("captures the local function ", var->name, ", which is no longer defined");
      const Expr value = rewrite(var);
      if (!value->as<Var>() && var != self_.var) continue;  // A function that is now global.
      outer_vars.push_back(var);
      outer_values.push_back(value);
      replace(var, params.emplace_back(make_var(var->name, value->sinfo)));
    }
    std::vector<Scalar> sizes = sizes_not_given_by(params, function->body);
    std::erase_if(sizes, [&](Scalar size) { return !is_defined(size); });
    if (!sizes.empty()) {
      outer_values.push_back(shape_expr(sizes));
      params.push_back(make_var("captured_sizes", shape_sinfo(sizes)));
    }

    const Name name = names_.at(binding.var);
    const Function* lifted = with_fresh_variables(close(binding.var, function, name, params));
    update_function(name, lifted);
    for (size_t i = 0; i < outer_vars.size(); ++i) replace(outer_vars[i], outer_values[i]);
    const GlobalVar* global = global_var(name, lifted->sinfo);
    if (outer_values.empty()) {
      replace(binding.var, global);
    } else {
      replace(binding.var, rebind(binding, closure_of(global, outer_values)));
    }
  }

  // `function` as a global one that takes `params`.
  const Function* close(const Var* var, const Function* function, Name name,
                        List<const Var*> params) {
    const StructInfo declared = function->result_sinfo();
    const StructInfo type = func_sinfo(types_of(params)->fields, declared, function->is_pure());
    const std::vector<Expr> captured(params.begin() + function->params.size(), params.end());
    const ScopedValue inside(self_, {var, global_var(name, type), captured});
    const Seq* body = build_body(params, [&] { return rewrite_scope(function->body); });
    bool holds_function = false;  // That may have become a closure, which is only an R.Object.
    rewrite_types(declared, [&](StructInfo part) {
      holds_function = holds_function || part->kind == StructKind::Func;
      return part;
    });
    return infer_function(params, body, holds_function ? nullptr : declared, function->is_pure(),
                          function->attrs, function->origins);
  }

  std::unordered_map<const Var*, Name> names_;
  std::unordered_set<std::string_view> closure_makers_;
  Self self_;
};

}  // namespace

Module lambda_lift(const Module& module, PassContext& context) {
  Lifter lifter(module, context);
  return lifter.has_work() ? lifter.rewrite_module() : module;
}

}  // namespace relax::passes
