// Reuses a value instead of computing it again.
//
//   a = R.add(x, y)              a = R.add(x, y)
//   b = R.add(x, y)       =>     b = a
//
// Impure calls and allocations are never merged: two of them are two effects. Nor are two values
// that an in-place call could tell apart. CanonicalizeBindings removes the `b = a` that this leaves.

#include "core/analysis/aliasing/aliasing.h"
#include "core/analysis/kills.h"
#include "core/analysis/uses.h"
#include "core/builder/op.h"
#include "core/builder/rewriter.h"
#include "core/ir/structural_key.h"
#include "core/ir/walk.h"
#include "core/passes/cleaning/cleaning.h"

namespace relax::passes {
namespace {

class SubexprMerger : public Rewriter {
 public:
  SubexprMerger(const Function* function, const Surroundings& surroundings, bool call_only,
                PassContext* context)
      : aliasing_(surroundings, function),
        call_only_(call_only),
        context_(context),
        kills_(function) {}

 private:
  bool is_mergeable(Expr value) const {
    const auto* call = value->as<Call>();
    if (call && call->op && call->op->allocates) return false;
    return (call || !call_only_) && !has_effects(value);
  }

  std::string key_of(Expr value, StructInfo cast) {
    const Expr subject = cast ? call_function(value, {}, {rewrite_sinfo(cast)}) : value;
    return cat(cast ? 'c' : 'v',
               structural_key(subject, [&](Scalar size) { return is_defined(size); }));
  }

  void rewrite_binding(const Binding& binding) override {
    const Expr value = rewrite(binding.value);
    if (!is_mergeable(value)) return explain_repeat(rebind(binding, value), value);
    std::string key = key_of(value, binding.cast);
    const Source source = seen_->contains(key) ? *seen_->find(key) : Source();
    if (!source.var || !can_stand_in(source.original, binding)) {
      const Var* var = rebind(binding, value);
      // The earlier one serves on for as long as it holds the value.
      if (source.var && aliasing_.can_repeat(source.original, binding.var) &&
          !aliasing_.is_overwritten(source.original))
        return;
      seen_->set(key, {var, binding.var});
      if (var->is_dataflow) block_locals_.push_back(std::move(key));
      return;
    }
    const Var* earlier = source.var;
    const Var* var = rebind({binding.var, binding.value, nullptr, binding.origins}, earlier);
    add_origins(earlier, binding.origins);
    // A shape may be named by the types of other outputs, which outlive a dataflow variable.
    const bool must_stay =
        earlier->is_dataflow && !var->is_dataflow && var->sinfo->kind == StructKind::Shape;
    if (!must_stay) replace(binding.var, earlier);
    if (in_dataflow() && !var->is_dataflow) outputs_.push_back({std::move(key), binding.var, var});
  }

  bool can_stand_in(const Var* earlier, const Binding& binding) {
    if (!kills_.try_to_merge(earlier, binding.var)) return false;
    if (!aliasing_.has_writes()) return true;
    const bool only_names_it = aliasing_.accesses_of(earlier).empty() &&
                               aliasing_.memories_of(earlier) == aliasing_.memories_of(binding.var);
    if (only_names_it || (aliasing_.can_repeat(earlier, binding.var) &&
                          aliasing_.try_to_share(binding.var, earlier, binding.var)))
      return true;
    aliasing_.tvm_differs(origins, cat("merges ", binding.var->name, " with ", earlier->name,
                                       ", although one of them, or an operand, is overwritten"));
    return false;
  }

  // A packed call is impure unless it says otherwise, which is easy to overlook.
  void explain_repeat(const Var* var, Expr value) {
    const auto* call = value->as<Call>();
    if (!context_ || !call || !call->callee || var->sinfo->is_void()) return;
    const std::string key = key_of(value, nullptr);
    const Source* earlier = seen_->find(key);
    if (!earlier) return seen_->set(key, {var, var});
    context_->remark(
        origins,
        cat(var->name, " is not merged with ", earlier->var->name, ": the call is impure",
            call->callee->as<ExternFunc>() ? "; if it has no effect, write R.call_pure_packed"
                                           : ""));
  }

  // After its block an output is used by its own name, and takes over from a dataflow variable
  // that holds the same value.
  void rewrite_block(const BindingBlock& block) override {
    const ScopedValue no_locals(block_locals_, {});
    const ScopedValue no_outputs(outputs_, {});
    Rewriter::rewrite_block(block);
    for (const std::string& key : block_locals_) seen_->set(key, {});
    for (const Output& output : outputs_) {
      if (!seen_->find(output.key)->var) seen_->set(output.key, {output.var, output.original});
      replace(output.original, output.var);
    }
  }

  Expr rewrite_scope(const Seq* seq) override {
    const auto scope = seen_->scope();
    return Rewriter::rewrite_scope(seq);
  }

  // A local function must not capture what it computed for itself.
  const Function* rewrite_function(const Function* function) override {
    // Nor can it capture a dataflow variable, so it too uses the outputs by their own names.
    for (const Output& output : outputs_) replace(output.original, output.var);
    Seen seen;
    const ScopedValue own(seen_, &seen);
    return Rewriter::rewrite_function(function);
  }

  struct Source {
    const Var* var = nullptr;  // Null once it is out of sight.
    const Var* original = nullptr;
  };

  struct Output {
    std::string key;
    const Var* original;
    const Var* var;
  };
  using Seen = ScopedMap<std::string, Source>;
  Aliasing aliasing_;
  bool call_only_;
  PassContext* context_;  // Null where no remarks are wanted.
  Kills kills_;
  Seen* seen_ = nullptr;
  std::vector<std::string> block_locals_;
  std::vector<Output> outputs_;
};

const Function* merge_in(const Function* function, const Surroundings& surroundings, bool call_only,
                         PassContext* context) {
  SubexprMerger merger(function, surroundings, call_only, context);
  return static_cast<Rewriter&>(merger).rewrite_function(function);
}

}  // namespace

Module eliminate_common_subexpr(const Module& module, bool call_only, PassContext* context) {
  return map_in_surroundings(module, context ? FaultNotes(*context) : FaultNotes(),
                             [&](const Function* function, const Surroundings& around) {
                               return merge_in(function, around, call_only, context);
                             });
}

const Function* eliminate_common_subexpr(const Function* function,
                                         const Surroundings& surroundings) {
  return merge_in(function, surroundings, false, nullptr);
}

}  // namespace relax::passes
