// Lets tensors that are never alive at the same time take turns in the same memory.
//
//   a = R.builtin.alloc_tensor(...)          storage = R.memory.alloc_storage(...)
//   cls.exp(x, a)                            a = R.memory.alloc_tensor(storage, ...)
//   b = R.builtin.alloc_tensor(...)    =>    storage1 = R.memory.alloc_storage(...)
//   cls.exp(a, b)                            b = R.memory.alloc_tensor(storage1, ...)
//   c = R.builtin.alloc_tensor(...)          c = R.memory.alloc_tensor(storage, ...)
//   cls.exp(b, c)
//
// The stages are lifetimes.cpp, which finds when each tensor dies, storage_plan.cpp, which hands
// its storage to the next tensor that fits, and this file, which writes the plan down. A symbolic
// size is planned at its upper bound, where the function's attributes give one.

#include "core/ir/function_attrs.h"
#include "core/ir/scalar_ops.h"
#include "core/ops/memory.h"
#include "core/passes/memory/allocation.h"
#include "core/passes/memory/memory.h"
#include "core/passes/memory/reshape_views.h"
#include "core/passes/memory/static_plan_block_memory/stages.h"
#include "core/passes/pass_rewriter.h"

namespace relax::passes {
namespace {

constexpr std::string_view plans_outputs_attr = "relax.memory_plan_dynamic_func_output";

class PlanWriter : public PassRewriter {
 public:
  using PassRewriter::PassRewriter;

 private:
  const Function* rewrite_function(const Function* function) override {
    if (limits_) return Rewriter::rewrite_function(function);  // A local one is planned already.
    const auto limits = located(function->origins, [&] { return SizeLimits(function); });
    const ScopedValue current(limits_, &limits);
    const Lifetimes lifetimes = find_lifetimes(function, memory());
    plan_ = plan_storage(lifetimes, limits);
    note_wrong_sharing(function, lifetimes);
    storage_vars_.assign(plan_.bytes.size(), nullptr);
    plans_outputs_ = function->attrs.is_set(plans_outputs_attr);
    function = Rewriter::rewrite_function(function);
    if (!plans_outputs_) return function;
    return without_attr(function, plans_outputs_attr)->as<Function>();
  }

  void rewrite_binding(const Binding& binding) override {
    Expr value = rewrite(binding.value);
    if (const Call* call = as_call_of(ops::alloc_tensor, value)) {
      const Allocation allocation(call);
      if (const Var* storage = storage_for(binding.var, allocation))
        value = tensor_in(*this, storage, allocation);
    }
    rebind(binding, value);
  }

  // Replays TVM's plan against the true lifetimes.
  void note_wrong_sharing(const Function* function, const Lifetimes& lifetimes) {
    if (!lifetimes.has_hidden_uses && !plan_.has_places_apart) return;
    const StoragePlan plan =
        plan_storage(find_lifetimes(function, memory(), /*sees_hidden_uses=*/false), *limits_,
                     /*keeps_apart=*/false);
    for (const Binding* tensor : plan.misplaced) {
      context_.tvm_differs(
          tensor->origins,
          cat("puts ", tensor->var->name, " in the storage of another scope, function or device"));
    }
    std::vector<const Var*> tenants(plan.bytes.size());
    for (const auto [kind, index] : lifetimes.events) {
      if (kind != Lifetimes::Event::Kind::Allocate && kind != Lifetimes::Event::Kind::Release)
        continue;
      const Binding& tensor = *lifetimes.tensors[index].binding;
      if (!plan.storage_of.contains(tensor.var)) continue;
      const Var*& tenant = tenants[plan.storage_of.at(tensor.var)];
      if (kind == Lifetimes::Event::Kind::Release) {
        if (tenant == tensor.var) tenant = nullptr;
      } else if (const Var* earlier = std::exchange(tenant, tensor.var)) {
        context_.tvm_differs(
            tensor.origins,
            cat("puts ", tensor.var->name, " in the storage of ", earlier->name,
                ", which may live on as the result of an R.match_cast or of an external function"));
      }
    }
  }

  // Null for a tensor that is left to be allocated on its own.
  const Var* storage_for(const Var* tensor, const Allocation& allocation) {
    if (const auto planned = plan_.storage_of.find(tensor); planned != plan_.storage_of.end()) {
      const Var*& storage = storage_vars_[planned->second];
      if (storage) {
        add_origins(storage, origins);
      } else {
        storage = emit_storage(*this, allocation, plan_.bytes[planned->second], allocation.dtype);
      }
      return storage;
    }
    if (!plans_outputs_ || as_ints(allocation.shape->dims)) {
      if (const std::string_view escape = value_or(plan_.escapes, tensor); !escape.empty())
        remark(tensor->name, " shares no storage: ", escape);
      return nullptr;
    }
    Scalar count = int_imm(1);
    for (const Scalar size : allocation.shape->dims) count = count * limits_->largest(size);
    return emit_storage(*this, allocation, count * allocation.dtype.bytes(), allocation.dtype);
  }

  const SizeLimits* limits_ = nullptr;
  StoragePlan plan_;
  std::vector<const Var*> storage_vars_;
  bool plans_outputs_ = false;
};

}  // namespace

Module static_plan_block_memory(const Module& module, PassContext& context) {
  check_reshapes_may_be_views(module);
  return PlanWriter(module, context).rewrite_module();
}

}  // namespace relax::passes
