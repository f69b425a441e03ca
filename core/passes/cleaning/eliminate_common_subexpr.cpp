// Reuses a value instead of computing it again.
//
//   a = R.add(x, y)              a = R.add(x, y)
//   b = R.add(x, y)       =>     b = a
//
// Impure calls and allocations are never merged: two of them are two effects. CanonicalizeBindings
// removes the `b = a` that this leaves.

#include "core/analysis/uses.h"
#include "core/builder/op.h"
#include "core/builder/rewriter.h"
#include "core/ir/structural_key.h"
#include "core/passes/passes.h"

namespace relax::passes {
namespace {

class SubexprMerger : public Rewriter {
 public:
  SubexprMerger(const Module& module, bool call_only) : Rewriter(module), call_only_(call_only) {}

 private:
  bool is_mergeable(Expr value) const {
    const auto* call = value->as<Call>();
    if (call && call->op &&
        (call->op->name == "builtin.alloc_tensor" || call->op->name == "memory.alloc_storage"))
      return false;
    return (call || !call_only_) && !has_effects(value);
  }

  std::string key_of(Expr value, StructInfo cast) {
    const Expr subject = cast ? call_function(value, {}, {rewrite_sinfo(cast)}) : value;
    return cat(cast ? 'c' : 'v',
               structural_key(subject, [&](Scalar size) { return is_defined(size); }));
  }

  void rewrite_binding(const Binding& binding) override {
    const Expr value = rewrite(binding.value);
    if (!is_mergeable(value)) {
      rebind(binding, value);
      return;
    }
    const std::string key = key_of(value, binding.cast);
    const Var* const* earlier = seen_->find(key);
    if (!earlier || ((*earlier)->is_dataflow && !in_this_block_.contains(*earlier))) {
      const Var* var = rebind(binding, value);
      seen_->set(key, var);
      in_this_block_.insert(var);
      return;
    }
    const Var* var = rebind(binding, *earlier);
    add_origins(*earlier, binding.origins);
    // An output must stay the name that is used after its block.
    if (var->is_dataflow || !(*earlier)->is_dataflow) replace(binding.var, *earlier);
  }

  void rewrite_block(const BindingBlock& block) override {
    const ScopedValue fresh(in_this_block_, {});
    Rewriter::rewrite_block(block);
  }

  Expr rewrite_scope(const Seq* seq) override {
    const auto scope = seen_->scope();
    return Rewriter::rewrite_scope(seq);
  }

  // A local function must not capture what it computed for itself.
  const Function* rewrite_function(const Function* function) override {
    Seen seen;
    const ScopedValue own(seen_, &seen);
    return Rewriter::rewrite_function(function);
  }

  using Seen = ScopedMap<std::string, const Var*>;
  bool call_only_;
  Seen* seen_ = nullptr;
  std::unordered_set<const Var*> in_this_block_;
};

}  // namespace

Module eliminate_common_subexpr(const Module& module, bool call_only) {
  return SubexprMerger(module, call_only).rewrite_module(Rewriter::Naming::PerFunction);
}

}  // namespace relax::passes
