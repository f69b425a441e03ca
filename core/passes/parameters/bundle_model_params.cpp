// Takes a function's weights as one tuple, so that a model with hundreds is easy to call.
//
//   def main(x, w, b):                       def main(x, model_params):
//       R.func_attr({"num_input": 1})            w = model_params[0]
//       y = R.matmul(x, w)             =>        y = R.matmul(x, w)
//       z = R.add(y, b)                          b = model_params[1]
//                                                z = R.add(y, b)
//
// Each use reads the tuple again, which costs nothing; EliminateCommonSubexpr merges the reads.

#include "core/analysis/num_input.h"
#include "core/analysis/scopes.h"
#include "core/builder/substitution.h"
#include "core/passes/cleaning/signatures.h"
#include "core/passes/parameters/parameters.h"

namespace relax::passes {
namespace {

class Bundler : public CallUpdater {
 public:
  Bundler(const Module& module, Name tuple_name, FaultNotes notes)
      : CallUpdater(module), notes_(notes) {
    for (const Global& global : module.functions()) {
      if (!has_num_input(global.function)) continue;
      const auto* function = global.function->as<Function>();
      const List<const Var*> weights = weights_of(function);
      std::vector<const Var*> params = inputs_of(function).to_vector();
      params.push_back(make_var(tuple_name, types_of(weights)));
      const Function* bundled = with_params(function, params);
      update_function(global.name, bundled);
      weights_[bundled] = weights;
    }
  }

  const Function* rewrite_function(const Function* function) override {
    const auto scope = reads_.scope();
    const ScopedValue deeper(depth_, depth_ + 1);
    size_t index = 0;
    for (const Var* weight : value_or(weights_, function))
      reads_.set(weight, tuple_item(function->params.back(), index++));
    return Rewriter::rewrite_function(function);
  }

  Expr rewrite(Expr expr) override {
    const Expr* read = reads_.find(expr);
    if (read && depth_ > 1)
      notes_.tvm_differs(origins, "leaves a weight undefined in this local function");
    return read ? emit(*read, fresh_name(expr->as<Var>()->name)) : CallUpdater::rewrite(expr);
  }

 protected:
  bool has_changed(Name callee) const override {
    return module().find(callee) && has_num_input(module().find(callee));
  }

  Expr update_call(Name callee, const Call* call) override {
    const auto* function = module().find_as<Function>(callee);
    notes_.tvm_differs(origins, cat("still passes the weights of ", callee, " one by one"));
    const size_t inputs = std::min(function->params.size() - 1, call->args.size());
    std::vector<Expr> args = call->args.slice(0, inputs).to_vector();
    args.push_back(tuple_expr(call->args.slice(inputs, call->args.size())));
    return call_function(global_var(callee, function->sinfo), args);
  }

 private:
  std::unordered_map<const Function*, List<const Var*>> weights_;
  ScopedMap<Expr, Expr> reads_;
  FaultNotes notes_;
  unsigned depth_ = 0;
};

}  // namespace

Module bundle_model_params(const Module& module, Name tuple_name, FaultNotes notes) {
  return Bundler(module, tuple_name, notes).rewrite_module();
}

}  // namespace relax::passes
