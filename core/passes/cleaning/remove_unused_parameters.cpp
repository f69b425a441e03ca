// Stops passing a private function what it never uses.
//
//   def f(x, unused, y: R.Tensor(["n"])):          def f(x, param_n: R.Prim(value="n")):
//       return R.reshape(x, [n, 2])         =>         return R.reshape(x, [n, 2])
//
// A parameter may be needed only because its shape defines a size. That size is passed instead.
// Once a parameter has gone, every function also loses the bindings that nothing uses.
#include <unordered_map>

#include "core/analysis/scopes.h"
#include "core/analysis/size_uses.h"
#include "core/analysis/uses.h"
#include "core/builder/rewriter.h"
#include "core/builder/subtyping.h"
#include "core/ir/walk.h"
#include "core/passes/cleaning/cleaning.h"
#include "core/passes/cleaning/signatures.h"

namespace relax::passes {
namespace {

struct Trimming {
  const Function* before;
  const Function* after;
  std::vector<size_t> kept;   // Positions among the old parameters.
  std::vector<Scalar> sizes;  // Passed after those.
};

std::optional<Trimming> trim(const Function* function, FaultNotes notes) {
  const std::unordered_set<const Var*> used = used_vars(function);

  Trimming trimming{function};
  std::vector<const Var*> params;
  std::unordered_set<Scalar> lost_sizes;
  for (size_t i = 0; i < function->params.size(); ++i) {
    const Var* param = function->params[i];
    if (used.contains(param)) {
      trimming.kept.push_back(i);
      params.push_back(param);
    } else {
      for (const Scalar var : definable_size_vars(param->sinfo)) lost_sizes.insert(var);
    }
  }
  if (params.size() == function->params.size()) return std::nullopt;

  for (const Var* param : params) {
    for (const Scalar var : definable_size_vars(param->sinfo)) lost_sizes.erase(var);
  }
  for (const Scalar var : sizes_not_given_by(params, function->body)) {
    if (lost_sizes.erase(var) == 0) continue;
    trimming.sizes.push_back(var);
    params.push_back(make_var(cat("param_", var->name), prim_sinfo(var)));
  }
  // The result can no longer mention a size that went with its parameter.
  const auto if_kept = [&](Scalar var) { return lost_sizes.contains(var) ? Scalar() : var; };
  const StructInfo result =
      erase_undefined(function->result_sinfo(), if_kept, [](const Var*) { return true; });
  if (!same(result, function->result_sinfo())) {
    notes.tvm_differs(function->origins,
                      "leaves a size in the result's type that went with its parameter");
  }
  const Attrs attrs = with_inputs_counted(
      function, [&](const Var* input) { return used.contains(input) ? 1 : 0; }, notes);
  trimming.after =
      make_function(params, function->body, result, function->is_pure(), attrs, function->origins);
  return trimming;
}

class ArgumentTrimmer : public CallUpdater {
 public:
  using CallUpdater::CallUpdater;

  std::unordered_map<std::string_view, Trimming> trimmings;

 protected:
  bool has_changed(Name callee) const override { return trimmings.contains(callee); }

  Expr update_call(Name callee, const Call* call) override {
    const Trimming& trimming = trimmings.at(callee);
    const Exprs given = call->args;
    std::vector<Expr> args =
        map_each(trimming.kept, [&](size_t position) { return given[position]; });
    ScalarMap sizes;
    for (size_t i = 0; i < given.size(); ++i)
      match_sizes(trimming.before->params[i]->sinfo, given[i]->sinfo, sizes);
    for (const Scalar var : trimming.sizes)
      args.push_back(prim_value(size_passed_to(callee, var, sizes)));
    return call_function(global_var(callee, trimming.after->sinfo), args);
  }
};

}  // namespace

Module remove_unused_parameters(const Module& module, FaultNotes notes) {
  std::unordered_map<std::string_view, Trimming> trimmings;
  std::vector<Global> changed;
  for (const Global& global : changeable_functions(module)) {
    const std::optional<Trimming> trimming = trim(global.function->as<Function>(), notes);
    if (!trimming) continue;
    trimmings.emplace(global.name, *trimming);
    changed.push_back({global.name, trimming->after});
  }
  if (changed.empty()) return module;

  ArgumentTrimmer trimmer(with_changed_last(module, changed));
  trimmer.trimmings = std::move(trimmings);
  return remove_unused_bindings(trimmer.rewrite_module(), notes);
}

}  // namespace relax::passes
