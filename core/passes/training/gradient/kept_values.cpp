#include "core/passes/training/gradient/kept_values.h"

#include "core/builder/op.h"
#include "core/builder/tuple_leaves.h"
#include "core/ir/walk.h"
#include "core/passes/pass_rewriter.h"

namespace relax::passes {

void KeptValues::emit(const Binding& binding, bool varies) {
  for (const auto [memory, is_write] : aliasing_.accesses_of(binding.var)) {
    if (is_write && varies) varying_writes_.insert(memory);
  }
  const auto* call = binding.value->as<Call>();
  const bool may_be_read_again = call && call->op && call->op->gradient && aliasing_.has_writes();
  if (may_be_read_again) for_each_use(call, [&](const Var* operand) { keep(operand, binding); });
  rewriter_.emit_binding(binding);
  if (may_be_read_again) keep(binding.var, binding);
}

void KeptValues::keep(const Var* var, const Binding& reader) {
  if (!aliasing_.is_overwritten_after(var, reader.var) || copies_[reader.var].contains(var)) return;
  const ScopedValue where(rewriter_.origins, reader.origins);
  const Expr copy = rewrite_leaves(var, var->sinfo, [](Expr leaf, StructInfo type, auto& /*path*/) {
    return type->is_tensor() ? copy_of(leaf) : leaf;
  });
  copies_[reader.var][var] = rewriter_.emit(copy, rewriter_.fresh_name(cat(var->name, "_kept")));
}

Expr KeptValues::as_it_was(Expr value, const Var* reader) const {
  const auto copies = copies_.find(reader);
  if (const auto* tuple = value->as<Tuple>(); tuple && copies != copies_.end())
    return tuple_expr(map_each(tuple->fields, [&](Expr part) { return as_it_was(part, reader); }));
  const Var* copy = copies == copies_.end() ? nullptr : value_or(copies->second, value->as<Var>());
  return copy ? copy : rewriter_.rewrite(value);
}

std::unordered_map<const Var*, Name> KeptValues::originals() const {
  std::unordered_map<const Var*, Name> names;
  for (const auto& [reader, copies] : copies_) {
    for (const auto& [original, copy] : copies) names[copy] = original->name;
  }
  return names;
}

bool KeptValues::must_be_kept(const Binding& binding) const {
  return aliasing_.is_overwritten(binding.var) ||

         std::ranges::any_of(aliasing_.accesses_of(binding.var), [&](Aliasing::Access access) {
           return access.is_write || aliasing_.is_overwritten(access.memory);
         });
}

void KeptValues::check_is_intact(const Var* var, const Var* reader) const {
  const bool has_changed = reader ? aliasing_.is_overwritten_between(var, var, reader)
                                  : aliasing_.is_overwritten_after(var, var);
  if (!has_changed) return;
  for (const Aliasing::Memory memory : aliasing_.memories_of(var)) {
    if (varying_writes_.contains(memory))
      fail(var->name,
           " is read after an in-place call has overwritten it, and that call has no "
           "gradient; write it with operators, or let it overwrite a copy");
  }
}

}  // namespace relax::passes
