// Gives parameters new types, and works out again what follows from them.
//
//   def main(x: R.Tensor(("n", 4))):              def main(x: R.Tensor((2, 4))):
//       y: R.Tensor((n, 4)) = R.exp(x)     =>         y: R.Tensor((2, 4)) = R.exp(x)
//
// This is how a model that was imported with unknown sizes is specialised to the real ones.

#include "core/analysis/scopes.h"
#include "core/analysis/size_uses.h"
#include "core/builder/rewriter.h"
#include "core/builder/substitution.h"
#include "core/builder/subtyping.h"
#include "core/ir/walk.h"
#include "core/passes/parameters/parameters.h"

namespace relax::passes {
namespace {

class ParamUpdater : public Rewriter {
 public:
  ParamUpdater(const Module& module, FunctionRef<StructInfo(const Var*)> sinfo_for,
               FaultNotes notes)
      : Rewriter(module), sinfo_for_(sinfo_for), notes_(notes) {}

 private:
  const Function* rewrite_function(const Function* function) override {
    std::unordered_map<std::string_view, Scalar> own_sizes;
    for (const Scalar size : size_vars_in(function->sinfo)) own_sizes.try_emplace(size->name, size);
    for (const Var* param : function->params) {
      const StructInfo sinfo = sinfo_for_(param);
      if (!sinfo) continue;
      // A size that has the name of one of the function's own is that one.
      ScalarMap namesakes;
      for (const Scalar size : size_vars_in(sinfo))
        namesakes[size] = value_or(own_sizes, size->name, size);
      updated_[param] = make_var(param->name, substitute(sinfo, namesakes));
    }
    replace_lost_sizes(function);
    return Rewriter::rewrite_function(function);
  }

  // A size that the body writes out, and that no parameter defines any more, takes its new value.
  void replace_lost_sizes(const Function* function) {
    const List<const Var*> params = rewrite_each(
        function->params, [&](const Var* param) { return value_or(updated_, param, param); });
    if (params == function->params) return;
    ScalarMap sizes;
    match_sizes(types_of(function->params), types_of(params), sizes);
    const std::vector<Scalar> kept = definable_size_vars(types_of(params));
    for (const Scalar size : sizes_written_in(function)) {
      if (!sizes.contains(size) || contains(kept, size) || is_defined(size)) continue;
      replace_size(size, sizes.at(size));
      notes_.tvm_differs(function->origins, cat("leaves the size ", size->name,
                                                " in the body, where nothing defines it"));
    }
  }

  const Var* rewrite_definition(const Var* var) override {
    return Rewriter::rewrite_definition(value_or(updated_, var, var));
  }

  FunctionRef<StructInfo(const Var*)> sinfo_for_;
  FaultNotes notes_;
  std::unordered_map<const Var*, const Var*> updated_;
};

}  // namespace

Module update_param_struct_info(const Module& module, FunctionRef<StructInfo(const Var*)> sinfo_for,
                                FaultNotes notes) {
  return ParamUpdater(module, sinfo_for, notes).rewrite_module({.restarts_names = true});
}

}  // namespace relax::passes
