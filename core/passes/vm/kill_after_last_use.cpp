// Releases each value as soon as nothing will read it again.
//
//   cls.exp(x, a)                cls.exp(x, a)
//   b = a                =>      cls.relu(a, c)
//   cls.relu(b, c)               R.memory.kill_tensor(a)
//
// The virtual machine counts references, and a register holds its value until it is killed or the
// function returns. A tensor keeps its storage alive, so a storage is killed once its last tensor
// is made. Second names would hold references too, so CanonicalizeBindings runs first.

#include <array>

#include "core/ir/walk.h"
#include "core/ops/memory.h"
#include "core/passes/cleaning/cleaning.h"
#include "core/passes/form/form.h"
#include "core/passes/pass_rewriter.h"
#include "core/passes/vm/vm.h"

namespace relax::passes {
namespace {

// Those that die together are killed in this order.
constexpr std::array kills{&ops::kill_tensor, &ops::kill_storage, &ops::kill_object};

// Null for a value that holds no memory worth releasing.
const Op* kill_for(const Binding& binding) {
  if (as_call_of(ops::plan_storage, binding.value) || as_call_of(ops::vm_storage, binding.value))
    return &ops::kill_storage;
  const StructInfo type = binding.var->sinfo;
  if (type->is_tensor()) return &ops::kill_tensor;
  return type->is_tuple() || type->kind == StructKind::Object ? &ops::kill_object : nullptr;
}

// For each binding of `seq`, the bindings of `seq` whose values it is the last to use.
using Deaths = HashMap<const Var*, std::vector<const Binding*>>;

Deaths find_deaths(const Seq* seq) {
  HashMap<const Var*, const Var*> last_users;
  HashSet<const Var*> spared;
  const auto spare = [&](const Var* var) { spared.insert(var); };
  for_each_use(seq->result, spare);
  for (const BindingBlock& block : seq->blocks) {
    for (const Binding& binding : block.bindings) {
      const auto* call = binding.value->as<Call>();
      if (call && ops::is_kill(call->op)) for_each_use(call, spare);
      for_each_use(binding.value, [&](const Var* var) { last_users[var] = binding.var; });
    }
  }
  Deaths deaths;
  for (const BindingBlock& block : seq->blocks) {
    for (const Binding& binding : block.bindings) {
      const Var* user = value_or(last_users, binding.var);
      if (user && !spared.contains(binding.var)) deaths[user].push_back(&binding);
    }
  }
  return deaths;
}

class Killer : public PassRewriter {
 public:
  using PassRewriter::PassRewriter;

 private:
  Expr rewrite_scope(const Seq* seq) override {
    const ScopedValue scope(deaths_, find_deaths(seq));
    const ScopedValue none_yet(met_, 0);
    return Rewriter::rewrite_scope(seq);
  }

  void rewrite_binding(const Binding& binding) override {
    Rewriter::rewrite_binding(binding);
    if ((binding.value->as<If>() || binding.value->as<Function>()) && met_ < deaths_.size()) {
      remark("as in TVM 0.25, a scope releases nothing more after an `if` or a local function");
      deaths_ = {};
    }
    const auto* dying = deaths_.find(binding.var);
    if (!dying) return;
    ++met_;
    for (const Op* kill : kills) {
      for (const Binding* dead : *dying) {
        if (kill_for(*dead) == kill) emit(call_op(*kill, {rewrite(dead->var)}), "_");
      }
    }
  }

  Deaths deaths_;
  size_t met_ = 0;  // Of `deaths_`.
};

}  // namespace

Module kill_after_last_use(const Module& module, PassContext& context) {
  return admit_effects(Killer(canonicalize_bindings(module, context), context).rewrite_module(),
                       context);
}

}  // namespace relax::passes
