#include "core/ir/function_attrs.h"
#include "core/ir/walk.h"
#include "core/ops/calls.h"
#include "core/passes/fusion/fuse_ops/stages.h"

namespace relax::fusion {
namespace {

OpPattern kind_of_kernel(const PrimFunc* kernel) {
  const Attr* attr = kernel ? kernel->attrs.find(op_pattern_attr) : nullptr;
  if (!attr) return OpPattern::Opaque;
  const auto* number = attr->as<int64_t>();
  if (!number || *number < 0 || *number > static_cast<int64_t>(OpPattern::Opaque)) {
    fail_at(kernel->origins.first(),
            "op_pattern must be a number from 0 to 8; AnnotateTIROpPattern works it out");
  }
  return static_cast<OpPattern>(*number);
}

OpPattern kind_of(const Binding& binding, const Module& module, const Weights& weights) {
  if (binding.cast) return OpPattern::Opaque;
  // A type that names a variable would mean nothing in another function.
  bool can_move = !binding.value->sinfo->has_shape_vars;
  for_each_use(binding.value, [&](const Var* var) { can_move &= !var->sinfo->has_shape_vars; });
  if (!can_move) return OpPattern::Opaque;

  if (const auto* item = binding.value->as<TupleItem>()) {
    // Unpacking weights stays in the caller, where later passes look for it.
    return weights.contains(item->tuple) ? OpPattern::Opaque : OpPattern::Injective;
  }
  const Call* call = ops::as_kernel_call(binding.value);
  if (!call || call->op == &ops::call_tir_with_grad) return OpPattern::Opaque;
  return kind_of_kernel(ops::kernel_of(call, module));
}

}  // namespace

Graph build_graph(const Module& module, const Weights& weights, const BindingBlock& block,
                  const std::vector<Dependencies>& dependencies) {
  Graph graph;
  for (size_t i = 0; i < block.bindings.size(); ++i) {
    const Binding& binding = block.bindings[i];
    graph.push_back({kind_of(binding, module, weights), {}, !binding.var->is_dataflow});
    if (binding.cast) continue;
    for (const size_t operand : dependencies[i].operands) {
      Positions& users = graph[operand].users;
      if (users.empty() || users.back() != i) users.push_back(i);
    }
  }
  return graph;
}

void end_groups_at_hidden_dependencies(Graph& graph, const BindingBlock& block,
                                       const std::vector<Dependencies>& dependencies) {
  for (size_t i = 0; i < graph.size(); ++i) {
    for (const size_t awaited : dependencies[i].awaited) graph[awaited].ends_group = true;
    if (!block.bindings[i].cast) continue;
    for (const size_t operand : dependencies[i].operands) graph[operand].ends_group = true;
  }
}

}  // namespace relax::fusion
