// Walks the bindings from last to first. A variable's adjoint is the gradient of the target by that
// variable: the sum of what each of its uses hands back. All uses come later than the binding, so
// the adjoint is complete by the time the walk gets there.

#include "core/builder/backward.h"

#include "core/builder/tuple_leaves.h"
#include "core/ir/walk.h"
#include "core/ops/calls.h"
#include "core/ops/registry.h"
#include "core/passes/pass_rewriter.h"
#include "core/passes/training/gradient/kept_values.h"
#include "core/passes/training/gradient/stages.h"
#include "core/support/limits.h"

namespace relax::passes {
namespace {

Expr filled(std::string_view filler, StructInfo type) {
  if (type->is_tuple()) {
    return tuple_expr(
        map_each(type->fields, [&](StructInfo field) { return filled(filler, field); }));
  }
  if (!type->is_tensor()) return tuple_expr({});
  if (!type->dims || type->dtype.is_void()) {
    fail("a gradient of ", filler, " needs a known shape and dtype, but the value is ", type,
         "; give them with R.match_cast");
  }
  return call_op(op_named(filler), {shape_expr(*type->dims)}, {{"dtype", type->dtype}});
}

// Field by field, for values of `type`.
Expr sum_of(Expr a, Expr b, StructInfo type) {
  if (type->is_tensor()) return call_op(op_named("add"), {a, b});
  std::vector<Expr> fields;
  for (size_t i = 0; type->is_tuple() && i < type->fields.size(); ++i)
    fields.push_back(sum_of(field_at(a, i), field_at(b, i), type->fields[i]));
  return tuple_expr(fields);
}

[[noreturn]] void fail_without_gradient(const Call* call) {
  if (!call->op) fail("a call of a function has no gradient; run InlinePrivateFunctions first");
  if (call->op == &ops::call_tir_with_grad) {
    unsupported(
        "the gradient ", string_literal(call->attrs.at("te_grad_name").to_string()),
        " would be a Python function given to register_te_gradient, which is not supported; "
        "write the kernel with operators, or put R.grad.no_grad around its result");
  }
  if (ops::as_kernel_call(call)) fail("a kernel has no gradient; run Gradient before LegalizeOps");
  fail("R.", call->op->name,
       " has no gradient, in TVM 0.25 either; write it with other operators, or put R.grad.no_grad "
       "around its result");
}

class Differentiator : PassRewriter {
 public:
  Differentiator(const Module& module, const Forward& forward, PassContext& context)
      : PassRewriter(module, context), forward_(forward), aliasing_({memory()}, forward.function) {}

  Adjoint differentiate(const Var* target) {
    const Function* function = forward_.function;
    origins = function->origins;
    const Seq* body = build_body(function->params, [&] {
      begin_block(true);
      varying_.insert(forward_.wanted.begin(), forward_.wanted.end());
      for (const Binding& binding : forward_.bindings()) go_forward(binding);
      at_binding_of(target, [&] {
        kept_.check_is_intact(target, nullptr);
        set_adjoint(target, filled("ones", target->sinfo));
      });
      for (size_t i = forward_.bindings().size(); i-- > 0;) {
        const Binding& binding = forward_.bindings()[i];
        if (adjoints_.contains(binding.var)) at_binding_of(binding.var, [&] { go_back(binding); });
      }
      const auto gradients = map_each(forward_.wanted, [&](const Var* var) { return output(var); });
      return tuple_expr({function->body->result, tuple_expr(gradients)});
    });
    corrections.report(context_.diagnostics);
    return {infer_function(function->params, body, nullptr, function->is_pure(), function->attrs,
                           function->origins),
            kept_.originals()};
  }

 private:
  void at_binding_of(const Var* var, FunctionRef<void()> action) {
    const Binding* binding = value_or(bindings_, var);
    const ScopedValue where(origins, binding ? binding->origins : origins);
    located(origins, action);
  }

  void go_forward(const Binding& binding) {
    if (varies(binding.value)) varying_.insert(binding.var);
    kept_.emit(binding, varying_.contains(binding.var));
    bindings_[binding.var] = &binding;
    const auto* item = binding.value->as<TupleItem>();
    if (item) adjoint_fields_ += item->tuple->sinfo->fields.size();
    if (adjoint_fields_ > limits::adjoint_fields) {
      fail_at(binding.origins.first(),
              "each read of a tuple has a gradient as wide as the tuple, and these are past the "
              "limit of ",
              limits::adjoint_fields, " fields in all; pass the fields as parameters");
    }
  }

  bool varies(Expr value) const {
    bool found = false;
    for_each_use(value, [&](const Var* var) { found |= varying_.contains(var); });
    return found;
  }

  void go_back(const Binding& binding) {
    const Var* adjoint = adjoints_.at(binding.var);
    if (!as_call_of(op_named("grad.no_grad"), binding.value))
      for_each_use(binding.value,
                   [&](const Var* used) { kept_.check_is_intact(used, binding.var); });
    if (const auto* call = binding.value->as<Call>()) return go_back_through(call, binding.var);
    const auto* item = binding.value->as<TupleItem>();
    if (!item) return hand_back(binding.value, adjoint);
    const auto* tuple = item->tuple->as<Var>();
    if (!tuple) return hand_back(field_at(item->tuple, item->index), adjoint);

    const Var* earlier = value_or(adjoints_, tuple);
    std::vector<Expr> fields;
    for (const StructInfo type : tuple->sinfo->fields) {
      const Expr before = earlier ? field_at(earlier, fields.size()) : nullptr;
      if (fields.size() == item->index) {
        fields.push_back(before ? sum_of(before, adjoint, type) : adjoint);
      } else {
        fields.push_back(before ? before : filled("zeros", type));
      }
    }
    set_adjoint(tuple, tuple_expr(fields));
  }

  void go_back_through(const Call* call, const Var* result) {
    if (!call->op || !call->op->gradient) fail_without_gradient(call);
    recompute(result);
    for_each_use(call, [&](const Var* operand) { recompute(operand); });
    Call available = *rewrite(call)->as<Call>();
    available.args = map_each(call->args, [&](Expr arg) { return kept_.as_it_was(arg, result); });
    Backward site(make(available), kept_.as_it_was(result, result), adjoints_.at(result), *this);
    site.is_wanted = map_each(call->args, [&](Expr arg) { return varies(arg); });
    call->op->gradient(site);
    for (size_t i = 0; i < call->args.size(); ++i) {
      if (site.partials[i]) hand_back(call->args[i], in_dtype_of_operand(site, i));
    }
  }

  // An operator with an out_dtype computes its gradients in that.
  Expr in_dtype_of_operand(Backward& site, size_t operand) {
    const Expr partial = normalize(site.partials[operand]);
    const DType dtype = site.arg(operand)->sinfo->dtype;
    if (!dtype.is_float() || partial->sinfo->dtype == dtype) return partial;
    site.tvm_differs(operand, "is of ", partial->sinfo->dtype, " and not of ", dtype);
    return normalize(op("astype", {site.bind(partial, "unconverted")}, {{"dtype", dtype}}));
  }

  // Adds `partial` to the adjoint of `value`, or of each variable in it.
  void hand_back(Expr value, Expr partial) {
    if (const auto* tuple = value->as<Tuple>()) {
      for (size_t i = 0; i < tuple->fields.size(); ++i)
        hand_back(tuple->fields[i], field_at(partial, i));
    } else if (const auto* var = value->as<Var>()) {
      const Var* earlier = value_or(adjoints_, var);
      if (var->sinfo->is_tensor() || var->sinfo->is_tuple())
        set_adjoint(var, earlier ? sum_of(earlier, partial, var->sinfo) : partial);
    }
  }

  void set_adjoint(const Var* var, Expr value) {
    const Var* adjoint = emit(value, fresh_name(cat(var->name, "_adjoint")));
    adjoints_[var] = adjoint;
  }

  // Makes `var` again if it was not kept, after whatever else that takes. From then on, `rewrite`
  // gives the new one.
  void recompute(const Var* var) {
    const auto is_missing = [&](const Var* v) {
      return forward_.recomputed.contains(v) && !remade_.contains(v) &&
             !kept_.must_be_kept(*bindings_.at(v));
    };
    for (std::vector<const Var*> pending{var}; !pending.empty();) {
      const Var* next = pending.back();
      if (!is_missing(next)) {
        pending.pop_back();
        continue;
      }
      const Binding& binding = *bindings_.at(next);
      const size_t before = pending.size();
      for_each_use(binding.value, [&](const Var* used) {
        if (is_missing(used)) pending.push_back(used);
      });
      std::reverse(pending.begin() + before, pending.end());
      if (pending.size() > before) continue;
      const ScopedValue where(origins, binding.origins);
      replace(next, emit(rewrite(binding.value), fresh_name(cat(next->name, "_cp"))));
      remade_.insert(next);
    }
  }

  Expr output(const Var* var) {
    Expr gradient = nullptr;
    at_binding_of(var, [&] {
      if (!adjoints_.contains(var)) {
        remark("no gradient reaches ", var->name, ", so it gets zeros");
        set_adjoint(var, filled("zeros", var->sinfo));
      }
      inherit_origins(adjoints_.at(var));
      gradient = emit_output(adjoints_.at(var), fresh_name(cat(var->name, "_adjoint_out")));
    });
    return gradient;
  }

  const Forward& forward_;
  Aliasing aliasing_;
  KeptValues kept_{aliasing_, *this};
  std::unordered_map<const Var*, const Binding*> bindings_;
  std::unordered_map<const Var*, const Var*> adjoints_;
  std::unordered_set<const Var*> varying_;  // With a wanted variable.
  std::unordered_set<const Var*> remade_;
  size_t adjoint_fields_ = 0;
};

}  // namespace

Adjoint add_backward(const Module& module, const Forward& forward, const Var* target,
                     PassContext& context) {
  return Differentiator(module, forward, context).differentiate(target);
}

}  // namespace relax::passes
