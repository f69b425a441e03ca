// Gives parameters new types, and works out again what follows from them.
//
//   def main(x: R.Tensor(("n", 4))):              def main(x: R.Tensor((2, 4))):
//       y: R.Tensor((n, 4)) = R.exp(x)     =>         y: R.Tensor((2, 4)) = R.exp(x)
//
// This is how a model that was imported with unknown sizes is specialised to the real ones.

#include "core/builder/rewriter.h"
#include "core/passes/passes.h"

namespace relax::passes {
namespace {

class ParamUpdater : public Rewriter {
 public:
  ParamUpdater(const Module& module, FunctionRef<StructInfo(const Var*)> sinfo_for)
      : Rewriter(module), sinfo_for_(sinfo_for) {}

 private:
  const Function* rewrite_function(const Function* function) override {
    for (const Var* param : function->params) {
      if (const StructInfo sinfo = sinfo_for_(param))
        updated_[param] = make_var(param->name, sinfo);
    }
    return Rewriter::rewrite_function(function);
  }

  const Var* rewrite_definition(const Var* var) override {
    return Rewriter::rewrite_definition(value_or(updated_, var, var));
  }

  FunctionRef<StructInfo(const Var*)> sinfo_for_;
  std::unordered_map<const Var*, const Var*> updated_;
};

}  // namespace

Module update_param_struct_info(const Module& module,
                                FunctionRef<StructInfo(const Var*)> sinfo_for) {
  return ParamUpdater(module, sinfo_for).rewrite_module(Rewriter::Naming::PerFunction);
}

}  // namespace relax::passes
