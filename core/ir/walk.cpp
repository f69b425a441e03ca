#include "core/ir/walk.h"

#include "core/support/hash_map.h"

namespace relax {
namespace {

void collect_definable(StructInfo sinfo, std::vector<Scalar>& vars, HashSet<Scalar>& seen) {
  if (!sinfo->has_size_vars) return;
  if (sinfo->is_tuple()) {
    for (const StructInfo field : sinfo->fields) collect_definable(field, vars, seen);
  } else if (sinfo->kind != StructKind::Func) {
    for_each_size(sinfo, [&](Scalar size) {
      if (is_var(size) && seen.insert(size)) vars.push_back(size);
    });
  }
}

// The visitor goes by reference, since WebAssembly would copy it through memory at each call.
using Visitor = FunctionRef<void(Expr)>;

void visit_parts(Expr expr, const Visitor& visit);

void visit_tree(Expr expr, const Visitor& visit) {
  visit(expr);
  if (!expr->is_leaf() || expr->as<Tuple>()) visit_parts(expr, visit);
}

void visit_shapes(StructInfo sinfo, const Visitor& visit) {
  if (!sinfo || !sinfo->has_shape_vars) return;
  if (sinfo->shape_var) visit(sinfo->shape_var);
  for (const StructInfo field : sinfo->fields) visit_shapes(field, visit);
  visit_shapes(sinfo->result, visit);
}

void visit_parts(Expr expr, const Visitor& visit) {
  if (const auto* call = expr->as<Call>()) {
    if (call->callee) visit_tree(call->callee, visit);
    for (const Expr arg : call->args) visit_tree(arg, visit);
    for (const StructInfo sinfo : call->sinfo_args) visit_shapes(sinfo, visit);
  } else if (const auto* tuple = expr->as<Tuple>()) {
    for (const Expr field : tuple->fields) visit_tree(field, visit);
  } else if (const auto* item = expr->as<TupleItem>()) {
    visit_tree(item->tuple, visit);
  } else if (const auto* branch = expr->as<If>()) {
    visit_tree(branch->condition, visit);
    visit_tree(branch->then_branch, visit);
    visit_tree(branch->else_branch, visit);
  } else if (const auto* function = expr->as<Function>()) {
    visit_shapes(function->sinfo, visit);
    visit_tree(function->body, visit);
  } else if (const auto* seq = expr->as<Seq>()) {
    for (const BindingBlock& block : seq->blocks) {
      for (const Binding& binding : block.bindings) {
        visit_tree(binding.value, visit);
        visit_shapes(binding.var->sinfo, visit);
      }
    }
    visit_tree(seq->result, visit);
  }
}

}  // namespace

void for_each_shape_var(StructInfo sinfo, FunctionRef<void(const Var*)> visit) {
  visit_shapes(sinfo, [&](Expr shape) { visit(shape->as<Var>()); });
}

void for_each_expr(Expr expr, FunctionRef<void(Expr)> visit) { visit_tree(expr, visit); }

void for_each_binding(Expr expr, FunctionRef<void(const Binding&)> visit) {
  if (const auto* branch = expr->as<If>()) {
    for_each_binding(branch->then_branch, visit);
    for_each_binding(branch->else_branch, visit);
  } else if (const auto* function = expr->as<Function>()) {
    for_each_binding(function->body, visit);
  } else if (const auto* seq = expr->as<Seq>()) {
    for (const BindingBlock& block : seq->blocks) {
      for (const Binding& binding : block.bindings) {
        if (binding.value->as<If>() || binding.value->as<Function>())
          for_each_binding(binding.value, visit);
        visit(binding);
      }
    }
  }
}

void for_each_use(Expr expr, FunctionRef<void(const Var*)> visit) {
  for_each_expr(expr, [&](Expr part) {
    if (const auto* var = part->as<Var>()) visit(var);
  });
}

std::vector<Scalar> size_vars_in(StructInfo sinfo) {
  std::vector<Scalar> vars;
  HashSet<Scalar> seen;
  for_each_size_var(sinfo, [&](Scalar var) {
    if (seen.insert(var)) vars.push_back(var);
  });
  return vars;
}

std::vector<Scalar> definable_size_vars(StructInfo sinfo) {
  std::vector<Scalar> vars;
  HashSet<Scalar> seen;
  collect_definable(sinfo, vars, seen);
  return vars;
}

}  // namespace relax
