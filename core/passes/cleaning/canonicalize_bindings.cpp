// Removes the bindings that only give a value another name.
//
//   a = x                        t = (x, y)
//   t = (a, y)           =>      c = R.add(x, y)
//   b = t[1]
//   c = R.add(a, b)
//
// It sees through tuples that are packed and unpacked, and through a match_cast that says nothing
// new. It also writes constants in place, and drops from R.output what stays in its block. What
// becomes unused, like `t` here, is left for DeadCodeElimination.

#include <unordered_map>

#include "core/analysis/aliasing/aliasing.h"
#include "core/analysis/kills.h"
#include "core/builder/rewriter.h"
#include "core/builder/subtyping.h"
#include "core/ir/scalar_ops.h"
#include "core/ir/spelling.h"
#include "core/ir/walk.h"
#include "core/passes/cleaning/cleaning.h"

namespace relax::passes {
namespace {

// First stage: a size that a match_cast defines from a known shape is replaced by what it takes.
// One that is defined already stays, since the cast then checks it.
class SizePropagator : public Rewriter {
 public:
  SizePropagator(const Module& module, FaultNotes notes) : Rewriter(module), notes_(notes) {}

 private:
  // What a cast says holds to the end of its scope.
  Expr rewrite_scope(const Seq* seq) override {
    const ScopedValue own(replaced_, {});
    const auto scope = equated_.scope();
    const Expr result = Rewriter::rewrite_scope(seq);
    for (const Scalar var : replaced_) replace_size(var, var);
    return result;
  }

  void rewrite_binding(const Binding& binding) override {
    const Expr value = rewrite(binding.value);
    ScalarMap sizes;
    if (binding.cast) match_sizes(binding.cast, value->sinfo, sizes);
    for (const Scalar var :
         sizes.empty() ? std::vector<Scalar>() : definable_size_vars(binding.cast)) {
      const Scalar size = value_or(sizes, var);
      if (size) equate(var, size);
    }
    rebind(binding, value);
  }

  void equate(Scalar var, Scalar size) {
    if (size == var) return;
    if (const Scalar* earlier = equated_.find(var)) {
      if (!analyzer().proves(not_equal(*earlier, size))) return;
      fail("this R.match_cast makes ", var, " equal to ", size, ", but an earlier one made it ",
           *earlier);
    }
    equated_.set(var, size);
    if (!is_defined(var)) return replace_size(replaced_.emplace_back(var), size);
    if (analyzer().proves_equal(var, size)) return;
    notes_.tvm_differs(origins, cat("writes ", size, " for ", var,
                                    " from here on, and so drops the check that they are equal"));
  }

  FaultNotes notes_;
  ScopedMap<Scalar, Scalar> equated_;
  std::vector<Scalar> replaced_;  // In this scope.
};

// Second stage: which variables are other names for a value, and which stay in their block.
class Aliases {
 public:
  explicit Aliases(const Function* function) : kills_(function) {
    scan(function);
    for (const Var* alias : aliases_) choose_name(alias);
  }

  // The variable that takes over from `var`; perhaps itself.
  const Var* name_for(const Var* var) const {
    var = root_of(var);
    return value_or(renamed_, var, var);
  }
  bool is_alias(const Var* var) const { return roots_.contains(var); }
  bool is_local_to_block(const Var* var) const {
    return var->is_dataflow || (home_.contains(var) && !escaping_.contains(var));
  }
  // Null unless `var` is known to hold one.
  Expr constant_in(const Var* var) const {
    const Expr value = value_or(values_, var);
    return value && value->as<Constant>() ? value : nullptr;
  }

 private:
  void scan(Expr expr) {
    if (const auto* function = expr->as<Function>()) return scan(function->body);
    if (const auto* branch = expr->as<If>()) {
      for (const Expr part :
           {branch->condition, Expr{branch->then_branch}, Expr{branch->else_branch}})
        scan(part);
      return;
    }
    const auto* seq = expr->as<Seq>();
    if (!seq) return for_each_use(expr, [&](const Var* var) { note_use(var); });
    for (const BindingBlock& block : seq->blocks) {
      const ScopedValue inside(block_, &block);
      for (const Binding& binding : block.bindings) scan_binding(binding);
    }
    const ScopedValue outside(block_, nullptr);
    scan(seq->result);
  }

  void note_use(const Var* var) {
    if (value_or(home_, var) != block_) escaping_.insert(var);
  }

  void scan_binding(const Binding& binding) {
    if (block_->is_dataflow) home_[binding.var] = block_;
    scan(binding.value);
    for_each_shape_var(binding.var->sinfo, [&](const Var* shape) { note_use(shape); });
    const Expr value = see_through(binding.value);
    const auto* source = value->as<Var>();
    if (source && same(binding.var->sinfo, source->sinfo) &&
        (source == binding.value || is_reachable(source, binding.var)) &&
        kills_.try_to_merge(root_of(source), binding.var)) {
      roots_[binding.var] = root_of(source);
      aliases_.push_back(binding.var);
      note_use(source);
    } else if (!binding.cast) {
      values_[binding.var] = value;
    }
  }

  // A tuple may carry a dataflow variable out of its block, where only an output can name it.
  bool is_reachable(const Var* source, const Var* alias) const {
    return !source->is_dataflow || value_or(home_, source) == block_ || !alias->is_dataflow;
  }

  const Var* root_of(const Var* var) const { return value_or(roots_, var, var); }

  Expr known_value(Expr expr) const {
    const auto* var = expr->as<Var>();
    return var ? value_or(values_, root_of(var), root_of(var)) : expr;
  }

  // `(a, b)[1]` is `b`, and `(t[0], t[1])` is `t` unless `t` is computed, as by R.split.
  Expr see_through(Expr value) const {
    if (const auto* item = value->as<TupleItem>()) {
      const auto* tuple = known_value(item->tuple)->as<Tuple>();
      return tuple ? tuple->fields[item->index] : value;
    }
    const auto* tuple = value->as<Tuple>();
    if (!tuple || tuple->fields.empty()) return value;
    Expr whole = nullptr;
    for (size_t i = 0; i < tuple->fields.size(); ++i) {
      const auto* item = known_value(tuple->fields[i])->as<TupleItem>();
      const Var* owner = item && item->index == i ? item->tuple->as<Var>() : nullptr;
      if (!owner || !known_value(owner)->as<Var>() || (whole && whole != root_of(owner)))
        return value;
      whole = root_of(owner);
    }
    return whole->sinfo->fields.size() == tuple->fields.size() ? whole : value;
  }

  // Where an output is an alias of a variable that cannot leave the block, the output's name wins.
  void choose_name(const Var* alias) {
    const Var* root = root_of(alias);
    if (!is_local_to_block(alias) && is_local_to_block(root)) renamed_.try_add(root, alias);
  }

  const BindingBlock* block_ = nullptr;
  HashMap<const Var*, const BindingBlock*> home_;  // Of those bound in a dataflow block.
  HashSet<const Var*> escaping_;
  HashMap<const Var*, Expr> values_;
  HashMap<const Var*, const Var*> roots_;
  std::vector<const Var*> aliases_;
  HashMap<const Var*, const Var*> renamed_;
  Kills kills_;
};

// Last stage: as in TVM, a value that is only cast to an output is written inside the match_cast.
class CastInliner : public Rewriter {
 public:
  CastInliner(const Function* function, const Surroundings& surroundings) {
    Aliasing aliasing(surroundings, function);
    keeps_declared_results = true;
    std::unordered_map<Expr, size_t> uses;
    for_each_use(function, [&](const Var* var) { ++uses[var]; });
    std::unordered_map<Expr, Binding> movable;
    for_each_binding(function, [&](const Binding& binding) {
      if (!binding.cast && binding.var->is_dataflow && !binding.value->as<Function>())
        movable[binding.var] = binding;
      if (!binding.cast || binding.var->is_dataflow || uses[binding.value] != 1 ||
          !movable.contains(binding.value))
        return;
      const Var* source = binding.value->as<Var>();
      if (aliasing.can_delay(source, binding.var)) {
        moved_.insert(movable.extract(source));
      } else {
        aliasing.tvm_differs(
            binding.origins,
            cat("moves ", source->name,
                " down into this R.match_cast, past an in-place call or a reader of one"));
      }
    });
  }

 private:
  void rewrite_binding(const Binding& binding) override {
    if (moved_.contains(binding.var)) return;
    const auto source = moved_.find(binding.value);
    if (source == moved_.end()) return Rewriter::rewrite_binding(binding);
    origins = merge(binding.origins, source->second.origins);
    Rewriter::rewrite_binding({binding.var, source->second.value, binding.cast, origins});
  }

  std::unordered_map<Expr, Binding> moved_;
};

bool has_casts(Expr function) {
  bool casts = false;
  for_each_binding(function, [&](const Binding& binding) { casts = casts || binding.cast; });
  return casts;
}

// Third stage: drops the aliases.
class AliasRemover : public Rewriter {
 public:
  AliasRemover(const Module& module, const Surroundings& surroundings)
      : Rewriter(module), surroundings_(surroundings) {}

  bool keeps_casts_of_calls = false;

  const Function* rewrite_function(const Function* function) override {
    if (aliases_) return Rewriter::rewrite_function(function);
    const Aliases aliases(function);
    const ScopedValue outermost(aliases_, &aliases);
    function = Rewriter::rewrite_function(function);
    if (!has_casts(function)) return function;
    Surroundings around = surroundings_;
    if (!name_at_hand.empty()) around.function = name_at_hand;
    return CastInliner(function, around).rewrite_function(function);
  }

 private:
  Expr rewrite(Expr expr) override {
    const auto* var = expr->as<Var>();
    if (!var) return Rewriter::rewrite(expr);
    var = aliases_->name_for(var);
    const Expr constant = aliases_->constant_in(var);
    if (!constant) return Rewriter::rewrite(var);
    inherit_origins(var);
    return constant;
  }

  void rewrite_binding(const Binding& binding) override {
    if (aliases_->is_alias(binding.var)) {
      if (const auto* kept = Rewriter::rewrite(aliases_->name_for(binding.var))->as<Var>())
        add_origins(kept, binding.origins);
      return;
    }
    Binding renamed = binding;
    renamed.var = aliases_->name_for(binding.var);
    if (binding.cast && !keeps_casts_of_calls && !binding.value->is_leaf() &&
        same(binding.cast, binding.value->sinfo))
      renamed.cast = nullptr;
    rebind(renamed, rewrite(binding.value));
  }

  const Var* rewrite_definition(const Var* var) override {
    const bool stays_inside = !var->is_dataflow && aliases_->is_local_to_block(var);
    return Rewriter::rewrite_definition(stays_inside ? make_var(var->name, var->sinfo, true) : var);
  }

  const Surroundings& surroundings_;
  const Aliases* aliases_ = nullptr;
};

}  // namespace

Module canonicalize_bindings(const Module& module, FaultNotes notes) {
  const Sweep casting{.selects = [](const Global& global) { return has_casts(global.function); }};
  ModuleMemory memory(module, notes);
  return AliasRemover(SizePropagator(module, notes).rewrite_module(casting), {memory})
      .rewrite_module();
}

const Function* canonicalize_bindings(const Function* function, const Surroundings& surroundings) {
  AliasRemover remover({}, surroundings);
  remover.keeps_casts_of_calls = true;  // As in TVM, those that an @R.rewriter leaves stay.
  return remover.rewrite_function(
      SizePropagator({}, surroundings.module.notes).rewrite_function(function));
}

}  // namespace relax::passes
