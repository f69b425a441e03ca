#include "core/passes/pass_rewriter.h"

#include "core/builder/tuple_leaves.h"
#include "core/ops/memory.h"
#include "core/ops/registry.h"

namespace relax::passes {

Aliasing& PassRewriter::aliasing() {
  if (!aliasing_ || analysed_ != name_at_hand) {
    analysed_ = name_at_hand;
    aliasing_.emplace(Surroundings{memory_, analysed_}, module().find_as<Function>(analysed_));
  }
  return *aliasing_;
}

Expr PassRewriter::kept_apart(const Binding& binding, Expr value) {
  const auto* call = binding.value->as<Call>();
  if (!call || !value->is_leaf() || ops::only_names_memory(call->op)) return value;
  return rewrite_leaves(value, call->sinfo, [&](Expr leaf, StructInfo type, const FieldPath& path) {
    if (!type->is_tensor() || !leaf->is_leaf()) return leaf;
    Expr own = binding.var;
    for (const size_t index : path) own = tuple_item(own, index);
    if (aliasing().try_to_share(own, leaf, binding.var)) return leaf;
    aliasing().tvm_differs(origins,
                           cat("gives ", leaf->as<Var>() ? leaf->as<Var>()->name : "a constant",
                               " itself in the place of a new tensor, although an in-place call "
                               "then overwrites it"));
    return copy_of(leaf);
  });
}

Module rewrite_values_apart(const Module& module, PassContext& context,
                            FunctionRef<Expr(Expr, Builder&)> change, const Sweep& sweep) {
  struct ValueRewriter : PassRewriter {
    ValueRewriter(const Module& module, PassContext& context,
                  FunctionRef<Expr(Expr, Builder&)> change)
        : PassRewriter(module, context), change(change) {}

    void rewrite_binding(const Binding& binding) override {
      rebind(binding, kept_apart(binding, change(rewrite(binding.value), *this)));
    }

    FunctionRef<Expr(Expr, Builder&)> change;
  };
  return ValueRewriter(module, context, change).rewrite_module(sweep);
}

Expr copy_of(Expr tensor) {
  // LegalizeOps makes a constant of a converted number.
  if (tensor->sinfo->ndim == 0) return op("broadcast_to", {tensor, shape_expr({})});
  return op("astype", {tensor}, {{"dtype", tensor->sinfo->dtype}});
}

}  // namespace relax::passes
