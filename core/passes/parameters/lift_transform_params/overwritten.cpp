// Memory that is overwritten can be lifted only with all that touches it up to its last write:
//
//   a = R.sin(w)                       a = R.sin(w)
//   b = R.call_tir_inplace(a)          b = R.call_tir_inplace(a, x)
//   both are lifted                    neither is, since each call needs an `a` of its own
#include "core/analysis/aliasing/aliasing.h"
#include "core/ir/walk.h"
#include "core/passes/parameters/lift_transform_params/stages.h"

namespace relax::passes::lifting {
namespace {

using Memory = Aliasing::Memory;

// Which bindings have to stay if which others do.
class Anchors {
 public:
  Anchors(const Function* function, Aliasing& aliasing) {
    for (const BindingBlock& block : function->body->blocks) {
      for (const Binding& binding : block.bindings) add(binding, aliasing);
    }
    for (const auto& [memory, touches] : touches_) {
      for (size_t i = 0; i < touches.up_to_last_write; ++i)
        early_[touches.bindings[i]].push_back(memory);
    }
  }

  void hold(const Var* binding) {
    pending_.push_back(binding);
    while (!pending_.empty()) {
      const Var* next = pending_.back();
      pending_.pop_back();
      if (!held.insert(next)) continue;
      for (const Var* user : value_or(users_, next)) pending_.push_back(user);
      for (const Memory memory : value_or(early_, next)) {
        for (const Var* other : std::exchange(touches_[memory].bindings, {}))
          pending_.push_back(other);
      }
    }
  }

  HashSet<const Var*> held;

 private:
  struct Touches {
    std::vector<const Var*> bindings;  // That make, read or write it, in order.
    size_t up_to_last_write = 0;
  };

  void add(const Binding& binding, Aliasing& aliasing) {
    for_each_use(binding.value, [&](const Var* var) { users_[var].push_back(binding.var); });
    if (binding.value->as<Call>()) {
      for (const Memory memory : aliasing.memories_of(binding.var))
        touches_[memory].bindings.push_back(binding.var);
    }
    for (const auto [memory, is_write] : aliasing.accesses_of(binding.var)) {
      Touches& touches = touches_[memory];
      touches.bindings.push_back(binding.var);
      if (is_write) touches.up_to_last_write = touches.bindings.size();
    }
  }

  HashMap<const Var*, std::vector<const Var*>> users_;
  HashMap<Memory, Touches> touches_;
  HashMap<const Var*, std::vector<Memory>> early_;  // What each touches up to its last write.
  std::vector<const Var*> pending_;
};

}  // namespace

std::vector<Binding> without_overwritten(std::vector<Binding> liftable, const Function* function,
                                         bool is_shared, ModuleMemory& memory) {
  Aliasing aliasing({memory, {}, memory::Callers()}, function);
  if (!aliasing.has_writes()) return liftable;
  Anchors anchors(function, aliasing);
  HashSet<const Var*> candidates;
  for (const Binding& binding : liftable) {
    candidates.insert(binding.var);
    const auto* call = binding.value->as<Call>();
    if (!call) continue;
    // Members of a shared transform may yet drop the writer, for want of a twin.
    const auto changes = [&](Expr value) {
      return is_shared ? aliasing.is_overwritten(value) : aliasing.is_seen_to_change(value);
    };
    if (changes(binding.var) || std::ranges::any_of(call->args, changes)) anchors.hold(binding.var);
  }
  for (const BindingBlock& block : function->body->blocks) {
    for (const Binding& binding : block.bindings) {
      if (!candidates.contains(binding.var)) anchors.hold(binding.var);
    }
  }
  std::erase_if(liftable, [&](const Binding& binding) {
    if (!anchors.held.contains(binding.var)) return false;
    bool is_first = true;
    bool has_operands = false;
    for_each_use(binding.value, [&](const Var* var) {
      has_operands = true;
      is_first = is_first && !anchors.held.contains(var);
    });
    if (is_first && has_operands) {
      aliasing.tvm_differs(
          binding.origins,
          cat("computes ", binding.var->name,
              " only once, although it or an operand is overwritten on every call"));
    }
    return true;
  });
  return liftable;
}

}  // namespace relax::passes::lifting
