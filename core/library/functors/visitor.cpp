// relax.PyExprVisitor: each method goes on to the methods for the parts of its node.

#include "core/library/bindings.h"
#include "core/library/functors/hooks.h"
#include "core/python/builtins/builtins.h"

namespace relax::library {
namespace {

// The method that each part goes to, and the part.
using Visit = FunctionRef<void(std::string_view hook, const Value& part)>;

void visit_shapes(StructInfo type, Visit visit) {
  if (!type) return;
  if (type->is_tensor() && type->dims) visit("visit_expr", Expr{shape_expr(*type->dims)});
  if (!type->is_tuple()) return;
  for (const StructInfo field : type->fields) visit_shapes(field, visit);
}

void for_each_part(const Value& node, Visit visit) {
  const auto visit_expr = [&](Expr part) { visit("visit_expr", part); };
  if (node.as<const Op*>()) return;
  const Expr expr = node.expect<Expr>("a Relax expression");
  if (const auto* tuple = expr->as<Tuple>()) std::ranges::for_each(tuple->fields, visit_expr);
  if (const auto* item = expr->as<TupleItem>()) visit_expr(item->tuple);
  if (const auto* call = expr->as<Call>()) {
    visit("visit_expr", callee_of(call));
    std::ranges::for_each(call->args, visit_expr);
  }
  if (const auto* branch = expr->as<If>()) {
    for (const Expr part : Exprs{branch->condition, branch->then_branch, branch->else_branch})
      visit_expr(part);
  }
  if (const auto* seq = expr->as<Seq>()) {
    for (const BindingBlock& block : seq->blocks) visit("visit_binding_block", block);
    visit_expr(seq->result);
  }
  if (const auto* function = expr->as<Function>()) {
    for (const Var* param : function->params) visit("visit_var_def", param);
    visit_expr(function->body);
  }
  // A computed value's type holds its shape, which is an expression too.
  if (expr->as<Var>() || expr->as<Tuple>() || !expr->is_leaf()) visit_shapes(expr->sinfo, visit);
}

Value go_on(Arguments& a, std::string_view hook, const Value& node) {
  call_hook(Host::of(a), a.self(), hook, node);
  return {};
}

Value visit_parts(Arguments& a) {
  for_each_part(a.required("op"),
                [&](std::string_view hook, const Value& part) { go_on(a, hook, part); });
  return {};
}

Value visit_bindings(Arguments& a) {
  for (const Binding& binding : a.required("block").expect<BindingBlock>("a block").bindings)
    go_on(a, "visit_binding", binding);
  return {};
}

Value visit_both_sides(Arguments& a) {
  const Binding binding = a.required("binding").expect<Binding>("a binding");
  go_on(a, "visit_expr", binding.value);
  return go_on(a, "visit_var_def", binding.var);
}

void post_order(Host& host, const Value& node, const Value& callback) {
  const auto nested = host.deeper();
  if (const auto* block = node.as<BindingBlock>()) {
    for (const Binding& binding : block->bindings) post_order(host, binding.value, callback);
    return;
  }
  for_each_part(node, [&](std::string_view hook, const Value& part) {
    if (hook != "visit_var_def") post_order(host, part, callback);
  });
  host.call(callback, {node});
}

constexpr auto hooks = default_hooks(visit_parts);
constexpr Member methods[] = {
    {"__init__", python::do_nothing},
    {"visit_expr",
     [](Arguments& a) {
       const Value node = a.required("expr");
       return go_on(a, hook_for(node), node);
     }},
    {"visit_binding_block",
     [](Arguments& a) {
       const Value block = a.required("block");
       return go_on(a, hook_for(block.expect<BindingBlock>("a block")), block);
     }},
    {"visit_binding",
     [](Arguments& a) {
       const Value binding = a.required("binding");
       return go_on(a, hook_for(binding.expect<Binding>("a binding")), binding);
     }},
    {"visit_var_def",
     [](Arguments& a) {
       const Var* var = var_in(a.required("var"));
       return go_on(a, definition_hook_for(var), var);
     }},
    {"visit_binding_block_", visit_bindings},
    {"visit_dataflow_block_", visit_bindings},
    {"visit_var_binding_", visit_both_sides},
    {"visit_match_cast_", visit_both_sides},
    {"visit_var_def_", python::do_nothing},
    {"visit_dataflow_var_def_",
     [](Arguments& a) { return go_on(a, "visit_var_def_", a.required("var")); }},
};

// TVM needs these to reach the class from C++.
Value decorate(Arguments& a) {
  const Value type = a.required("cls");
  if (auto* own = type.as<python::Class>(); own && own->definition)
    own->attributes.set(decorated, true);
  return type;
}
constexpr Member decorators[] = {{"visitor", decorate, Member::KeepsUnknown},
                                 {"mutator", decorate, Member::KeepsUnknown}};

constexpr Member analysis[] = {{"post_order_visit", [](Arguments& a) {
                                  const Value node = a.required("expr");
                                  post_order(Host::of(a), node, a.required("fvisit"));
                                  return Value();
                                }}};

constexpr python::Namespace namespaces[] = {
    python::type("tvm.relax.PyExprVisitor", hooks),
    python::type("tvm.relax.PyExprVisitor", methods),
    python::module("tvm.relax.expr_functor", decorators),
    python::module("tvm.relax.analysis", analysis),
    python::alias("tvm.relax.expr_functor.PyExprVisitor", "tvm.relax.PyExprVisitor"),
};

}  // namespace

python::Namespaces visitor() { return namespaces; }

}  // namespace relax::library
