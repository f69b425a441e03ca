#include "core/analysis/uses.h"

#include "core/analysis/aliasing/aliasing.h"
#include "core/analysis/call_graph.h"
#include "core/builder/builder.h"
#include "core/builder/op.h"
#include "core/ir/module_walk.h"
#include "core/ir/walk.h"

namespace relax {
namespace {

// Walks scopes backwards, so that a binding is met after everything that might use it.
class BindingSweeper {
 public:
  BindingSweeper(const Function* function, const Surroundings& surroundings)
      : aliasing_(surroundings, function) {}

  const Function* sweep(const Function* function) {
    return with_body(function, function->params, sweep(function->body), function->result_sinfo());
  }

 private:
  const Seq* sweep(const Seq* seq) {
    mark_used(seq->result);
    std::vector<BindingBlock> blocks;
    std::vector<Binding> kept;
    bool is_dataflow = false;
    const auto close_block = [&] {
      std::ranges::reverse(kept);
      if (!kept.empty()) blocks.push_back({is_dataflow, kept});
      kept.clear();
    };
    for (size_t b = seq->blocks.size(); b-- > 0;) {
      const BindingBlock& block = seq->blocks[b];
      for (size_t i = block.bindings.size(); i-- > 0;) {
        if (!is_needed(block.bindings[i])) continue;
        if (is_dataflow != block.is_dataflow) close_block();
        is_dataflow = block.is_dataflow;
        kept.push_back(keep(block.bindings[i]));
      }
    }
    close_block();
    std::ranges::reverse(blocks);
    return std::ranges::equal(blocks, seq->blocks) ? seq
                                                   : make(Seq{seq->sinfo, blocks, seq->result});
  }

  // A match_cast checks a shape at run time, and may define sizes.
  bool is_needed(const Binding& binding) {
    if (binding.cast || used_.contains(binding.var) || has_effects(binding.value)) return true;
    if (binding.value->is_leaf() || !writes_what_is_needed(binding.var)) return false;
    aliasing_.tvm_differs(binding.origins,
                          "removes this call, although the tensor that it overwrites is needed");
    return true;
  }

  bool writes_what_is_needed(const Var* binding) {
    if (!aliasing_.has_writes()) return false;
    for (const Var* reader : std::exchange(readers_, {})) {
      for (const Aliasing::Access& access : aliasing_.accesses_of(reader))
        read_.insert(access.memory);
    }
    return std::ranges::any_of(aliasing_.accesses_of(binding), [&](const Aliasing::Access& access) {
      return access.is_write &&
             (read_.contains(access.memory) || aliasing_.outlives_the_call(access.memory));
    });
  }

  Binding keep(Binding binding) {
    if (const auto* function = binding.value->as<Function>()) {
      binding.value = sweep(function);
    } else if (const auto* branch = binding.value->as<If>()) {
      const If copy{branch->sinfo, branch->condition, sweep(branch->then_branch),
                    sweep(branch->else_branch)};
      mark_used(copy.condition);
      if (copy.then_branch != branch->then_branch || copy.else_branch != branch->else_branch) {
        binding.value = make(copy);
      }
    } else {
      mark_used(binding.value);
    }
    for_each_shape_var(binding.var->sinfo, [&](const Var* shape) { used_.insert(shape); });
    readers_.push_back(binding.var);
    return binding;
  }

  void mark_used(Expr expr) {
    for_each_use(expr, [&](const Var* var) { used_.insert(var); });
  }

  Aliasing aliasing_;
  HashSet<const Var*> used_;
  HashSet<Aliasing::Memory> read_;
  std::vector<const Var*> readers_;  // Kept bindings whose reads are not in `read_` yet.
};

}  // namespace

bool has_effects(Expr expr) {
  if (const auto* call = expr->as<Call>())
    return call->op ? !call->op->is_pure : !call->callee->sinfo->is_pure;
  if (const auto* branch = expr->as<If>())
    return has_effects(branch->then_branch) || has_effects(branch->else_branch);
  const auto* seq = expr->as<Seq>();
  return seq && std::ranges::any_of(seq->blocks, [](const BindingBlock& block) {
           return std::ranges::any_of(
               block.bindings, [](const Binding& binding) { return has_effects(binding.value); });
         });
}

const Function* remove_unused_bindings(const Function* function) {
  const Module none;
  ModuleMemory memory(none);
  return remove_unused_bindings(function, {memory});
}

const Function* remove_unused_bindings(const Function* function, const Surroundings& surroundings) {
  return BindingSweeper(function, surroundings).sweep(function);
}

Module remove_unused_bindings(const Module& module, FaultNotes notes) {
  return map_in_surroundings(module, notes,
                             [](const Function* function, const Surroundings& around) {
                               return remove_unused_bindings(function, around);
                             });
}

Module remove_unused_functions(Module module, const std::vector<std::string_view>& entries) {
  HashSet<std::string_view> reached;
  std::vector<Expr> pending;
  const auto reach = [&](std::string_view name) {
    const Expr function = reached.insert(name) ? module.find(name) : nullptr;
    if (function) pending.push_back(function);
  };
  for (const std::string_view name : entries) reach(name);
  for (const Global& global : module.functions()) {
    if (is_public(global.function) || global.function->as<ExternFunc>()) reach(global.name);
  }
  while (!pending.empty()) {
    const Expr function = pending.back();
    pending.pop_back();
    for_each_global(function, reach);
  }
  module.remove_if([&](const Global& global) { return !reached.contains(global.name); });
  return module;
}

}  // namespace relax
