// Moves arithmetic on scalars into kernels, since the virtual machine cannot even add.
//
//                                       def compute_symbolic_expr(n: T.int64) -> T.bool:
//                                           return n % 16 == 0
//   if R.prim_value(n % 16 == 0):  =>
//                                       gv = cls.compute_symbolic_expr(R.prim_value(n))
//                                       if gv:
//
// An integer literal or a lone variable needs no computing. The sizes in shapes are VMShapeLower's.

#include "core/builder/rewriter.h"
#include "core/ir/walk.h"
#include "core/passes/vm/builtins.h"
#include "core/passes/vm/vm.h"

namespace relax::passes {
namespace {

class ScalarOutliner : public Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  Expr rewrite(Expr expr) override {
    const auto* prim = expr->as<PrimValue>();
    if (!prim || is_var(prim->value) || as_int(prim->value)) return Rewriter::rewrite(expr);
    ScalarMap own_vars;
    std::vector<KernelParam> params;
    std::vector<Expr> args;
    for (const Scalar var : size_vars_in(prim->sinfo)) {
      params.push_back({own_vars[var] = make_scalar(*var)});
      args.push_back(prim_value(var));
    }
    const Scalar result = substitute(prim->value, own_vars);
    const Stmt body = make(Evaluate{{}, intrinsic(intrinsics::ret, result->dtype, {result})});
    const Expr kernel = make_prim_func(params, body, host_kernel_attrs(), result->dtype);
    return normalize(call_function(add_function(kernel, "compute_symbolic_expr"), args));
  }
};

}  // namespace

Module compute_prim_value(const Module& module) { return ScalarOutliner(module).rewrite_module(); }

}  // namespace relax::passes
