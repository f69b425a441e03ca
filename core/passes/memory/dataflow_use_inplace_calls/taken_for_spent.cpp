#include "core/passes/memory/dataflow_use_inplace_calls/taken_for_spent.h"

#include "core/ir/walk.h"
#include "core/ops/calls.h"
#include "core/ops/memory.h"

namespace relax::passes {
namespace {

// What TVM knows that `value` may be.
Exprs known_sources(Expr value, const HashMap<Expr, Expr>& values) {
  if (value->as<Var>()) return {value};
  if (const auto* item = value->as<TupleItem>()) {
    const auto* tuple = value_or(values, item->tuple, item->tuple)->as<Tuple>();
    return {tuple ? tuple->fields[item->index] : item->tuple};
  }
  const auto* call = value->as<Call>();
  if (!call) return {};
  if (ops::may_become_view(call->op)) return call->args.slice(0, 1);
  return !call->op || call->op == &ops::call_pure_packed ? call->args : Exprs();
}

}  // namespace

TakenForSpent::TakenForSpent(const BindingBlock& block) {
  constexpr size_t forever = SIZE_MAX;
  HashMap<Expr, size_t> last_uses;
  HashMap<Expr, Expr> values;
  for (size_t i = 0; i < block.bindings.size(); ++i) {
    const Binding& binding = block.bindings[i];
    for_each_use(binding.value, [&](const Var* var) { last_uses[var] = i; });
    last_uses[binding.var] = i;
    values[binding.var] = value_or(values, binding.value, binding.value);
  }
  HashMap<Expr, Expr> roots;
  HashMap<Expr, size_t> needed;  // By root. What is not there comes from outside.
  const auto root_of = [&](Expr value) { return value_or(roots, value, value); };
  for (size_t i = 0; i < block.bindings.size(); ++i) {
    const Binding& binding = block.bindings[i];
    const auto* call = binding.value->as<Call>();
    for (size_t operand = 0; call && operand < call->args.size(); ++operand) {
      if (value_or(needed, root_of(call->args[operand]), forever) <= i)
        operands_[binding.var].push_back(operand);
    }
    const size_t own = binding.var->is_dataflow ? last_uses[binding.var] : forever;
    size_t until = own;
    for (const Expr source : known_sources(binding.value, values)) {
      if (!source->as<Var>()) continue;
      size_t& of_source = needed.try_add(root_of(source), forever).first;
      of_source = std::max(of_source, own);
      until = std::max(until, of_source);
      if (!roots.contains(binding.var)) roots.try_add(binding.var, root_of(source));
    }
    needed[root_of(binding.var)] = until;
  }
}

bool TakenForSpent::contains(const Var* binding, size_t operand) const {
  return relax::contains(value_or(operands_, binding), operand);
}

}  // namespace relax::passes
