#include "core/analysis/aliasing/outside_calls.h"

#include <numeric>

#include "core/ir/scalar_ops.h"
#include "core/ir/tir_rewriter.h"
#include "core/ops/calls.h"
#include "core/ops/memory.h"

namespace relax::memory {
namespace {

// The runtime also finds a kernel by its symbol.
Expr target_of(Expr callee, const Module& module) {
  if (const auto* global = callee->as<GlobalVar>()) return definition_of(module, global->name);
  const auto* external = callee->as<ExternFunc>();
  const Expr named = external ? definition_of(module, external->symbol) : nullptr;
  return named && named->as<PrimFunc>() ? named : callee;
}

// Printing and asserting are effects, but not on memory.
bool only_looks(Expr callee) {
  return callee->as<ExternFunc>() && callee->as<ExternFunc>()->symbol.starts_with("relax.run.");
}

}  // namespace

Expr definition_of(const Module& module, std::string_view name) {
  const Expr function = module.find(name);
  const auto* stand_in = function ? function->as<ExternFunc>() : nullptr;
  return stand_in && stand_in->hidden ? stand_in->hidden : function;
}

std::optional<OutsideCall> as_outside_call(const Call* call, const Module& module) {
  using namespace ops;
  const Op* op = call->op;
  const Exprs args = call->args;
  if (!op) {
    const Expr target = target_of(call->callee, module);
    if (!target || (!target->as<PrimFunc>() && !target->as<ExternFunc>())) return std::nullopt;
    return OutsideCall{call, target->as<PrimFunc>(), args, false,
                       call->callee->sinfo->is_pure || only_looks(target)};
  }
  const bool allocates = as_kernel_call(call) || op == &call_dps_packed;
  const bool takes_tuple =
      allocates || op == &call_tir_dyn || op == &call_builtin_with_ctx || op == &call_py_func;
  if (!takes_tuple && op != &call_pure_packed && op != &call_inplace_packed) return std::nullopt;
  const Expr target = target_of(args[0], module);
  const auto* tuple = takes_tuple ? args[1]->as<Tuple>() : nullptr;
  return OutsideCall{call, target ? target->as<PrimFunc>() : nullptr,
                     tuple ? tuple->fields : args.slice(1, args.size()), allocates, op->is_pure};
}

std::vector<size_t> OperandAccess::written(const OutsideCall& outside) {
  std::vector<size_t> positions;
  const Stores* stores = outside.kernel ? &stores_of(outside.kernel) : nullptr;
  if (!outside.is_pure && (!stores || stores->is_opaque)) {
    positions.resize(outside.operands.size());
    std::iota(positions.begin(), positions.end(), 0);
    return positions;
  }
  if (const Attr* indices = outside.call->attrs.find("inplace_indices")) {
    for (const int64_t index : indices->to_ints()) {
      if (index >= 0) positions.push_back(static_cast<size_t>(index));
    }
  }
  if (!stores) return positions;
  for (const size_t param : stores->params) {
    if (param < outside.operands.size() && !contains(positions, param)) positions.push_back(param);
  }
  return positions;
}

bool OperandAccess::is_read_in_step(const OutsideCall& outside, size_t operand) {
  const PrimFunc* kernel = outside.kernel;
  if (!kernel || operand >= kernel->params.size() || !kernel->params[operand].buffer) return false;
  const Stores& stores = stores_of(kernel);
  if (!stores.only || stores.is_opaque) return false;
  const auto [entry, is_new] = read_out_of_step_.try_emplace(kernel);
  std::vector<Scalar>& others = entry->second;
  if (is_new) {
    for_each_scalar(kernel->body, [&](Scalar node) {
      if (node->kind == ScalarKind::Load && !same(node->operands, stores.only->indices) &&
          !contains(others, node->buffer->data))
        others.push_back(node->buffer->data);
    });
  }
  return !contains(others, kernel->params[operand].buffer->data);
}

const OperandAccess::Stores& OperandAccess::stores_of(const PrimFunc* kernel) {
  const auto [entry, is_new] = stores_.try_emplace(kernel);
  Stores& stores = entry->second;
  if (!is_new) return stores;
  HashMap<Scalar, Scalar> viewed;  // From a view's pointer to that of the memory under it.
  const auto pointer_of = [&](Buffer buffer) {
    return value_or(viewed, buffer->data, buffer->data);
  };
  HashSet<Scalar> pointers;
  size_t count = 0;
  for_each_stmt(kernel->body, [&](Stmt stmt) {
    if (const auto* block = stmt->as<Block>()) {
      for (const BufferView& view : block->views)
        viewed.try_add(view.buffer->data, pointer_of(view.source.buffer));
    } else if (const auto* store = stmt->as<Store>()) {
      pointers.insert(pointer_of(store->buffer));
      stores.only = ++count == 1 && viewed.empty() ? store : nullptr;
    } else if (const auto* evaluate = stmt->as<Evaluate>()) {
      stores.is_opaque = stores.is_opaque || evaluate->value->kind == ScalarKind::Call;
    }
  });
  for (size_t i = 0; i < kernel->params.size(); ++i) {
    const Buffer buffer = kernel->params[i].buffer;
    if (buffer && pointers.contains(buffer->data)) stores.params.push_back(i);
  }
  return stores;
}

}  // namespace relax::memory
