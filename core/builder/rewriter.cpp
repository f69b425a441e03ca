#include "core/builder/rewriter.h"

#include <unordered_set>

#include "core/builder/subtyping.h"
#include "core/ir/omitted_values.h"
#include "core/ir/walk.h"
#include "core/support/sorting.h"

namespace relax {
namespace {

// As in TVM, a function that is written moves to the end, after those that were made for it. The
// order decides the names that later passes give.
Module with_last(const Module& module, const std::vector<Name>& names) {
  const std::unordered_set<std::string_view> moved(names.begin(), names.end());
  Module result = module;
  result.remove_if([&](const Global& global) { return moved.contains(global.name); });
  for (const Name name : names) result.set(name, module.find(name));
  return result;
}

}  // namespace

Module Rewriter::rewrite_module(const Sweep& sweep) {
  std::vector<Global> globals = module().functions();
  if (sweep.is_alphabetical)
    sort_by(globals, [](const Global& global) -> std::string_view { return global.name; });
  std::vector<Name> written;
  for (const Global& global : globals) {
    const auto* function = global.function->as<Function>();
    if (!function || (sweep.selects && !sweep.selects(global))) continue;
    name_at_hand = global.name;
    const size_t count = module().functions().size();
    const auto update = [&] { update_function(global.name, rewrite_function(function)); };
    if (sweep.restarts_names) {
      const auto names = restart_names();
      update();
    } else {
      update();
    }
    for (size_t i = count; i < module().functions().size(); ++i)
      written.push_back(module().functions()[i].name);
    written.push_back(global.name);
  }
  const bool has_added = module().functions().size() > globals.size();
  return has_added || sweep.is_alphabetical ? with_last(finish(), written) : finish();
}

// Nearly all of a pass's time goes to calls and to leaves, so those take the shortest way.
Expr Rewriter::rewrite(Expr expr) {
  if (const auto* var = expr->as<Var>()) {
    const Expr* replacement = replacements_.find(var);
    if (replacement && !(*replacement)->as<Var>()) inherit_origins(var);
    return normalize(replacement ? *replacement : expr);
  }
  if (expr->is_leaf() && !expr->as<Tuple>() && size_replacements_.empty()) return expr;
  return normalize(expr->as<Call>() ? rewrite_call(expr->as<Call>()) : rewrite_parts(expr));
}

Expr Rewriter::rewrite_call(const Call* call) {
  const Expr callee = call->callee ? rewrite(call->callee) : nullptr;
  const Exprs args = rewrite_each(call->args, [&](Expr arg) { return rewrite(arg); });
  const List<StructInfo> sinfo_args =
      rewrite_each(call->sinfo_args, [&](StructInfo sinfo) { return rewrite_sinfo(sinfo); });
  // `rewrite_each` gives the same array back where nothing changed.
  const bool is_unchanged = callee == call->callee && args.begin() == call->args.begin() &&
                            sinfo_args.begin() == call->sinfo_args.begin() &&
                            (!call->sinfo || rewrite_sinfo(call->sinfo) == call->sinfo);
  if (is_unchanged) return call;
  const bool keeps_type =
      call->op && call->sinfo && sinfo_args.empty() && has_shapeless_constant(args) &&
      std::ranges::equal(args, call->args,
                         [](Expr now, Expr before) { return same(now->sinfo, before->sinfo); });
  return make(Call{keeps_type ? rewrite_sinfo(call->sinfo) : nullptr, call->op, callee, args,
                   call->attrs, sinfo_args});
}

Expr Rewriter::rewrite_parts(Expr expr) {
  const auto operand = [&](Expr part) { return rewrite(part); };
  const auto size = [&](Scalar scalar) { return rewrite_size(scalar); };
  if (const auto* function = expr->as<Function>()) return rewrite_function(function);
  if (const auto* tuple = expr->as<Tuple>()) {
    const Exprs fields = rewrite_each(tuple->fields, operand);
    return fields == tuple->fields ? expr : tuple_expr(fields);
  }
  if (const auto* item = expr->as<TupleItem>()) {
    const Expr tuple = rewrite(item->tuple);
    return tuple == item->tuple ? expr : tuple_item(tuple, item->index);
  }
  if (const auto* branch = expr->as<If>()) {
    const If copy{{},
                  rewrite(branch->condition),
                  rewrite_seq(branch->then_branch),
                  rewrite_seq(branch->else_branch)};
    const bool is_unchanged = copy.condition == branch->condition &&
                              copy.then_branch == branch->then_branch &&
                              copy.else_branch == branch->else_branch;
    return is_unchanged ? expr : make(copy);
  }
  if (const auto* shape = expr->as<ShapeExpr>()) {
    const Scalars dims = rewrite_each(shape->dims, size);
    return dims == shape->dims ? expr : shape_expr(dims);
  }
  if (const auto* prim = expr->as<PrimValue>()) {
    const Scalar value = size(prim->value);
    return value == prim->value ? expr : prim_value(value);
  }
  return expr;
}

const Function* Rewriter::rewrite_function(const Function* function) {
  const ScopedValue where(origins, function->origins.empty() ? origins : function->origins);
  return located(origins, [&] {
    const List<const Var*> params = rewrite_each(function->params, [&](const Var* param) {
      const Var* defined = rewrite_definition(param);
      if (defined != param) replace(param, defined);
      return defined;
    });
    const Seq* body = rewrite_seq(function->body, params);
    const StructInfo declared = rewrite_sinfo(function->result_sinfo());
    if (!keeps_declared_results) return with_body(function, params, body, declared);
    if (params == function->params && body == function->body) return function;
    return infer_function(params, body, declared, function->is_pure(), function->attrs,
                          function->origins);
  });
}

const Seq* Rewriter::rewrite_seq(const Seq* seq, List<const Var*> params) {
  const Seq* rebuilt = build_body(params, [&] { return rewrite_scope(seq); });
  const bool is_untouched = rebuilt->result == seq->result && rebuilt->blocks == seq->blocks;
  // A scope gets back the sizes that RemovePurityChecking has left out of its type.
  const bool knows_more =
      !same(rebuilt->sinfo, seq->sinfo) && is_subtype(rebuilt->sinfo, seq->sinfo);
  return is_untouched && !knows_more ? seq : rebuilt;
}

Expr Rewriter::rewrite_scope(const Seq* seq) {
  for (const BindingBlock& block : seq->blocks) {
    begin_block(block.is_dataflow);
    rewrite_block(block);
  }
  begin_block(false);
  return rewrite(seq->result);
}

void Rewriter::rewrite_block(const BindingBlock& block) {
  for (const Binding& binding : block.bindings) rewrite_located(binding);
}

void Rewriter::rewrite_located(const Binding& binding) {
  const ScopedValue where(origins, binding.origins.empty() ? origins : binding.origins);
  located(origins, [&] { rewrite_binding(binding); });
}

void Rewriter::rewrite_binding(const Binding& binding) { rebind(binding, rewrite(binding.value)); }

const Var* Rewriter::rewrite_definition(const Var* var) {
  const StructInfo sinfo = rewrite_sinfo(var->sinfo);
  return sinfo == var->sinfo ? var : make_var(var->name, sinfo, var->is_dataflow);
}

const Var* Rewriter::rebind(const Binding& binding, Expr value) {
  if (!binding.cast || value != binding.value)
    value = binding.cast ? to_leaf(value) : normalize(value);
  const StructInfo cast = binding.cast ? rewrite_sinfo(binding.cast) : nullptr;
  const Var* var = rewrite_definition(binding.var);
  // As in TVM, a call that is written inside a match_cast stays there until the cast changes.
  if (cast && (var != binding.var || cast != binding.cast)) value = to_leaf(value);
  if (!cast && value != binding.value && !same(var->sinfo, value->sinfo)) {
    var = make_var(var->name, value->sinfo, var->is_dataflow);
  }
  if (var != binding.var) {
    replace(binding.var, var);
    // A local function may call itself by the variable that has just been replaced.
    if (value->as<Function>()) value = rename_self(value, binding.var, var);
  }
  // The current origins are the binding's, and those of any constants written into it.
  const bool inherits = origins == binding.origins || origins.first() == binding.origins.first();
  emit_binding({var, value, cast, inherits ? origins : binding.origins});
  return var;
}

Expr Rewriter::rename_self(Expr function, const Var* from, const Var* to) {
  bool calls_itself = false;
  for_each_use(function, [&](const Var* var) { calls_itself = calls_itself || var == from; });
  if (!calls_itself) return function;
  Rewriter renamer;
  renamer.replace(from, to);
  return renamer.rewrite(function);
}

Scalar Rewriter::rewrite_size(Scalar size) const {
  if (size_replacements_.empty()) return size;
  const Scalar replaced = substitute(size, size_replacements_);
  return replaced == size ? size : analyzer().simplify(replaced);
}

StructInfo Rewriter::rewrite_variables_in(StructInfo sinfo) {
  if (sinfo->has_size_vars && !size_replacements_.empty())
    sinfo = rewrite_sizes(sinfo, [&](Scalar size) { return rewrite_size(size); });
  if (!sinfo->has_shape_vars) return sinfo;
  return rewrite_types(sinfo, [&](StructInfo part) {
    const Expr shape = part->shape_var ? rewrite(part->shape_var) : nullptr;
    if (shape == part->shape_var) return part;
    StructInfoNode node = *part;
    node.shape_var = shape->as<Var>();
    if (!node.shape_var) node.dims = shape->sinfo->dims;
    return make_sinfo(node);
  });
}

Module rewrite_values(const Module& module, FunctionRef<Expr(Expr, Builder&)> change,
                      const Sweep& sweep) {
  struct ValueRewriter : Rewriter {
    ValueRewriter(const Module& module, FunctionRef<Expr(Expr, Builder&)> change)
        : Rewriter(module), change(change) {}
    void rewrite_binding(const Binding& binding) override {
      rebind(binding, change(rewrite(binding.value), *this));
    }
    FunctionRef<Expr(Expr, Builder&)> change;
  };
  return ValueRewriter(module, change).rewrite_module(sweep);
}

}  // namespace relax
