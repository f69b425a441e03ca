#include "core/analysis/uses.h"

#include "core/builder/op.h"
#include "core/ir/walk.h"

namespace relax {
namespace {

// Walks scopes backwards, so that a binding is met after everything that might use it.
class BindingSweeper {
 public:
  explicit BindingSweeper(const Function* function) {
    std::unordered_set<Scalar> from_params;
    for (const Scalar size : definable_size_vars(tuple_sinfo(function->sinfo->fields)))
      from_params.insert(size);
    for_each_binding(function, [&](const Binding& binding) {
      if (!binding.cast) return;
      for (const Scalar size : definable_size_vars(binding.cast)) {
        first_definer_.try_emplace(size, from_params.contains(size) ? nullptr : binding.var);
      }
    });
  }

  const Function* sweep(const Function* function) {
    Function copy = *function;
    copy.body = sweep(copy.body);
    return copy.body == function->body ? function : make(copy);
  }

 private:
  const Seq* sweep(const Seq* seq) {
    mark_used(seq->result);
    mark_sizes(seq->sinfo);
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

  bool is_needed(const Binding& binding) const {
    if (used_.contains(binding.var) || has_effects(binding.value)) return true;
    // A match_cast also defines sizes, which may be used where its variable is not.
    return binding.cast && std::ranges::any_of(definable_size_vars(binding.cast), [&](Scalar size) {
             return used_sizes_.contains(size) && first_definer_.at(size) == binding.var;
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
    if (const Var* shape = binding.var->sinfo->shape_var) used_.insert(shape);
    mark_sizes(binding.var->sinfo);
    return binding;
  }

  void mark_used(Expr expr) {
    for_each_expr(expr, [&](Expr part) {
      if (const auto* var = part->as<Var>()) used_.insert(var);
      if (part->as<ShapeExpr>() || part->as<PrimValue>()) mark_sizes(part->sinfo);
    });
  }

  void mark_sizes(StructInfo sinfo) {
    if (first_definer_.empty()) return;
    for (const Scalar size : size_vars_in(sinfo)) used_sizes_.insert(size);
  }

  std::unordered_set<const Var*> used_;
  std::unordered_set<Scalar> used_sizes_;
  std::unordered_map<Scalar, const Var*> first_definer_;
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
  return BindingSweeper(function).sweep(function);
}

Module remove_unused_functions(Module module, const std::vector<std::string_view>& entries) {
  std::unordered_set<std::string_view> reached;
  std::vector<Expr> pending;
  const auto reach = [&](std::string_view name) {
    const Expr function = module.find(name);
    if (function && reached.insert(name).second) pending.push_back(function);
  };
  for (const std::string_view name : entries) reach(name);
  for (const Global& global : module.functions()) {
    if (is_public(global.function) || global.function->as<ExternFunc>()) reach(global.name);
  }
  // Without a way in, nothing can be told apart as unused.
  if (reached.empty()) return module;
  while (!pending.empty()) {
    const Expr function = pending.back();
    pending.pop_back();
    for_each_expr(function, [&](Expr part) {
      if (const auto* global = part->as<GlobalVar>()) reach(global->name);
    });
  }
  module.remove_if([&](const Global& global) { return !reached.contains(global.name); });
  return module;
}

}  // namespace relax
