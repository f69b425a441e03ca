// Replaces each operator by a call of a kernel that computes it.
//
//                                 def add(x, y, T_add):
//                                     for ax0, ax1 in T.grid(2, 3):
//   z = R.add(x, y)       =>              T_add[ax0, ax1] = x[ax0, ax1] + y[ax0, ax1]
//
//                                 z = R.call_tir(cls.add, (x, y), out_sinfo=...)
//
// A kernel writes into a result that its caller allocates, so every size must have an expression,
// though it may be a symbolic one. A call with an unknown shape stays as it is. Calls that need the
// same kernel share it. The formulas themselves are in the operators' records, in core/ops.
#include <set>

#include "core/ir/function_attrs.h"
#include "core/ir/vdevice.h"
#include "core/ops/calls.h"
#include "core/ops/legalize_call.h"
#include "core/ops/registry.h"
#include "core/ops/tensor_ops.h"
#include "core/passes/cleaning/cleaning.h"
#include "core/passes/lowering/lowering.h"
#include "core/passes/pass_rewriter.h"

namespace relax::passes {
namespace {

const Op* op_in(std::string_view argument, std::string_view name) {
  constexpr std::string_view prefix = "relax.";
  const bool has_prefix = name.starts_with(prefix);
  if (const Op* op = has_prefix ? find_op(name.substr(prefix.size())) : nullptr) return op;
  const auto names = map_each(all_ops(), [&](const Op* op) { return cat(prefix, op->name); });
  fail(argument, " takes names such as \"relax.add\", and has no ", string_literal(name),
       did_you_mean(has_prefix ? std::string(name) : cat(prefix, name),
                    {names.begin(), names.end()}));
}

Name first_vdevice(StructInfo sinfo) {
  for (const StructInfo field : sinfo->fields) {
    if (!field->vdevice.empty()) return field->vdevice;
  }
  return sinfo->vdevice;
}

class OpLegalizer : public PassRewriter {
 public:
  OpLegalizer(const Module& module, PassContext& context, const std::vector<std::string>& skip_ops,
              bool warns, const LegalizeMap& custom)
      : PassRewriter(module, context), warns_(warns) {
    for (const std::string& name : skip_ops) skipped_.push_back(op_in("skip_ops", name));
    for (const auto& [name, callback] : custom)
      custom_[op_in("customize_legalize_map", name)] = &callback;
  }

  Module run() {
    const Module lowered = rewrite_module({.is_alphabetical = true});
    corrections.report(context_.diagnostics);
    // A kernel that was copied for a target may have no callers left.
    return made_targeted_kernel_ ? dead_code_elimination(lowered, {}, FaultNotes(context_))
                                 : lowered;
  }

 protected:
  void rewrite_binding(const Binding& binding) override {
    const Expr value = legalize(rewrite(binding.value));
    rebind(binding,
           value->as<Constant>() ? legalize(normalize(kept_apart(binding, value))) : value);
  }

 private:
  using Custom = const LegalizeMap::mapped_type*;

  Expr legalize(Expr value) {
    const auto* call = value->as<Call>();
    if (!call || !call->op || contains(skipped_, call->op)) return value;
    const bool is_custom =
        value_or(custom_, call->op) && has_known_operands(call) && has_known_shape(call->sinfo);
    return is_custom ? legalize_by_callback(call) : legalize_by_record(call);
  }

  // What the callback emits is held back, so that it can be lowered too.
  Expr legalize_by_callback(const Call* call) {
    const Custom callback = custom_.at(call->op);
    const ScopedValue<Custom> not_again(custom_.at(call->op), nullptr);
    const bool is_dataflow = in_dataflow();
    Expr result = nullptr;
    const Seq* emitted = build_seq([&] {
      begin_block(is_dataflow);
      result = (*callback)(call, *this);
      if (!result) fail("the callback for R.", call->op->name, " gave nothing in the call's place");
      result = normalize(result);
      return tuple_expr({});
    });
    for (const BindingBlock& block : emitted->blocks) rewrite_block(block);
    if (result == call) return call;
    result = rewrite(result);
    const Call* kernel_call = ops::as_kernel_call(result);
    return kernel_call ? with_target(kernel_call) : legalize(result);
  }

  Expr legalize_by_record(const Call* call) {
    const Expr replacement = legalizer_.legalize(call);
    if (replacement == call) {
      explain(*call->op);
      return call;
    }
    const Call* kernel_call = ops::as_kernel_call(replacement);
    return kernel_call ? with_target(kernel_call) : replacement;
  }

  // A result that lives on a device is computed by a copy of the kernel that names its target.
  Expr with_target(const Call* call) {
    const auto index = index_of(devices_, first_vdevice(call->sinfo));
    if (!index) return call;
    const VDevice& device = devices_[*index];
    const OpaqueAttr target{"T.target", {device.target}};
    const Name name = ops::kernel_name_of(call);
    const Expr targeted = add_function(with_attr(module().find(name), "target", target),
                                       cat(name, "_", device.kind()));
    made_targeted_kernel_ = true;
    return normalize(ops::with_kernel(call, targeted));
  }

  // Once for each operator and reason. Calls and memory operators are not meant to become kernels.
  void explain(const Op& op) {
    if (!contains(tensor_ops_, &op)) return;
    const std::string message =
        cat("R.", op.name, " is not lowered, because ", legalizer_.reason());
    if (!explained_.insert(message).second) return;
    if (warns_) {
      warn(message);
    } else {
      remark(message);
    }
  }

  std::vector<const Op*> skipped_;
  std::unordered_map<const Op*, Custom> custom_;
  bool warns_;
  std::vector<const Op*> tensor_ops_ = tensor_ops();
  std::vector<VDevice> devices_ = declared_vdevices(module().global_infos);
  Legalizer legalizer_{*this};
  std::set<std::string> explained_;
  bool made_targeted_kernel_ = false;
};

}  // namespace

Module legalize_ops(const Module& module, PassContext& context,
                    const std::vector<std::string>& skip_ops, bool enable_warning,
                    const LegalizeMap& customize_legalize_map) {
  const Attr* applies = context.options.config.find("relax.transform.apply_legalize_ops");
  if (applies && !applies->to_bool()) {
    context.remark({}, "LegalizeOps is switched off by relax.transform.apply_legalize_ops");
    return module;
  }
  return OpLegalizer(module, context, skip_ops, enable_warning, customize_legalize_map).run();
}

}  // namespace relax::passes
