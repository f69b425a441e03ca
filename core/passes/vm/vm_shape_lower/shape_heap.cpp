#include "core/passes/vm/vm_shape_lower/shape_heap.h"

#include "core/ir/structural_key.h"
#include "core/ir/walk.h"
#include "core/passes/vm/builtins.h"

namespace relax::passes {

ShapeHeap::ShapeHeap(const Function* function) {
  for (const Var* param : function->params) add_slots(param->sinfo);
  add_slots(function->body);
  add_slots(function->result_sinfo());
}

std::string ShapeHeap::key_of(Scalar size) { return structural_key(prim_value(size)); }

size_t ShapeHeap::slot_of(Scalar size) const {
  const size_t* slot = slots_by_node_.find(size);
  return slot ? *slot : slots_by_key_.at(key_of(size));
}

void ShapeHeap::add_slots(StructInfo sinfo) {
  if (sinfo->kind == StructKind::Func) return;
  if (sinfo->is_tuple()) {
    for (const StructInfo field : sinfo->fields) add_slots(field);
    return;
  }
  for_each_size(sinfo, [&](Scalar size) {
    if (as_int(size) || slots_by_node_.contains(size)) return;
    const auto [slot, is_new] = slots_by_key_.try_emplace(key_of(size), slots_.size());
    slots_by_node_[size] = slot->second;
    if (!is_new) return;
    const std::vector<Scalar> vars = size_vars_in(prim_sinfo(size));
    if (!is_var(size) && size->dtype == dtypes::int64) {
      for (const Scalar var : vars) users_[var].push_back(slots_.size());
      if (vars.empty()) computable_.push_back(slots_.size());
    }
    slots_.push_back({size, vars});
  });
}

void ShapeHeap::add_slots(Expr expr) {
  if (expr->as<ShapeExpr>() || expr->as<PrimValue>()) {
    add_slots(expr->sinfo);
  } else if (const auto* call = expr->as<Call>()) {
    for (const StructInfo declared : call->sinfo_args) add_slots(declared);
    for (const Expr arg : call->args) add_slots(arg);
    add_slots(call->sinfo);
  } else if (const auto* tuple = expr->as<Tuple>()) {
    for (const Expr field : tuple->fields) add_slots(field);
  } else if (const auto* item = expr->as<TupleItem>()) {
    add_slots(item->tuple);
  } else if (const auto* branch = expr->as<If>()) {
    add_slots(branch->condition);
    add_slots(branch->then_branch);
    add_slots(branch->else_branch);
  } else if (const auto* seq = expr->as<Seq>()) {
    for (const BindingBlock& block : seq->blocks) {
      for (const Binding& binding : block.bindings) {
        if (binding.cast) add_slots(binding.cast);
        add_slots(binding.value);
      }
    }
    add_slots(seq->result);
  }
}

void ShapeHeap::fill(size_t slot) {
  filled_.set(slot, true);
  const auto is_known = [&](Scalar var) {
    const auto found = slots_by_key_.find(key_of(var));
    return found != slots_by_key_.end() && is_filled(found->second);
  };
  // Latest first: TVM's order changes from run to run, and this is its usual one.
  const std::vector<size_t>& users = users_[slots_[slot].size];
  std::ranges::copy_if(
      users.rbegin(), users.rend(), std::back_inserter(computable_),
      [&](size_t user) { return std::ranges::all_of(slots_[user].vars, is_known); });
}

const PrimFunc* ShapeHeap::take_kernel() {
  if (computable_.empty()) return nullptr;
  const auto literal = [](size_t number) { return int_imm(static_cast<int64_t>(number)); };
  const Buffer heap =
      make_buffer({.name = "H", .dtype = dtypes::int64, .shape = {literal(size())}});
  std::vector<Stmt> stores;
  for (const size_t slot : std::exchange(computable_, {})) {
    ScalarMap loads;
    for (const Scalar var : slots_[slot].vars) loads[var] = load(heap, {literal(slot_of(var))});
    stores.push_back(make(Store{{}, heap, {literal(slot)}, substitute(slots_[slot].size, loads)}));
    filled_.set(slot, true);
  }
  return make_prim_func({{scalar_var("heap", dtypes::handle), heap}}, sequence(stores),
                        host_kernel_attrs());
}

}  // namespace relax::passes
