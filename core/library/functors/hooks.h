// The methods that a visitor or a mutator in Python may override, and which one a node goes to.
#pragma once

#include "core/library/nodes/parts.h"

namespace relax::library {

// An attribute of a class that has `expr_functor`'s decorator.
inline constexpr std::string_view decorated = "<decorated>";

inline constexpr auto expression_hooks = std::to_array<std::string_view>(
    {"visit_var_", "visit_global_var_", "visit_constant_", "visit_shape_expr_", "visit_prim_value_",
     "visit_string_imm_", "visit_data_type_imm_", "visit_extern_func_", "visit_tuple_",
     "visit_tuple_getitem_", "visit_call_", "visit_if_", "visit_seq_expr_", "visit_function_",
     "visit_op_", "visit_dataflow_var_"});  // The first are in the order of ExprKind.

inline std::string_view hook_for(const Value& node) {
  if (node.as<const Op*>()) return "visit_op_";
  const Expr expr = node.expect<Expr>("a Relax expression");
  if (expr->as<PrimFunc>()) node.fail_expecting("a Relax expression");
  if (expr->as<Var>() && expr->as<Var>()->is_dataflow) return "visit_dataflow_var_";
  return expression_hooks.at(static_cast<size_t>(expr->kind));
}
inline std::string_view hook_for(const Binding& binding) {
  return binding.cast ? "visit_match_cast_" : "visit_var_binding_";
}
inline std::string_view hook_for(const BindingBlock& block) {
  return block.is_dataflow ? "visit_dataflow_block_" : "visit_binding_block_";
}
inline std::string_view definition_hook_for(const Var* var) {
  return var->is_dataflow ? "visit_dataflow_var_def_" : "visit_var_def_";
}

// What each of the expressions' hooks does unless it is overridden.
constexpr auto default_hooks(Value (*run)(Arguments&)) {
  std::array<python::Member, expression_hooks.size()> members{};
  for (size_t i = 0; i < members.size(); ++i) members[i] = {expression_hooks[i], run};
  return members;
}

// Calls a method that is looked up as Python would, at the place of the call that began the walk.
inline Value call_hook(Host& host, const Value& self, std::string_view hook, const Value& node) {
  const auto nested = host.deeper(1500);
  return host.call_method(self, hook, {node});
}

}  // namespace relax::library
