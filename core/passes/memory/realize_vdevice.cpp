// Turns hints about devices into types, and into copies where a tensor is elsewhere.
//
//   def main(x: R.Tensor(...)):                 def main(x: R.Tensor(..., vdevice="llvm")):
//       a = R.hint_on_device(x, R.cpu())   =>       a = x
//       b = R.hint_on_device(a, R.cuda())           b = R.to_vdevice(a, "cuda")
//
// Devices flow forwards from the hints, by inference. They then flow backwards, from each call to
// its operands, until they reach the parameters; where two uses disagree, the later one wins. Last,
// a hint whose operand is already on its device goes, and any other becomes a copy.

#include "core/builder/rewriter.h"
#include "core/ir/vdevice.h"
#include "core/ir/walk.h"
#include "core/ops/runtime.h"
#include "core/passes/memory/memory.h"
#include "core/passes/pass_rewriter.h"

namespace relax::passes {
namespace {

const Call* as_hint(Expr value) { return as_call_of(ops::hint_on_device, value); }

Name hinted_device(const Call* hint, const Module& module) {
  const std::vector<int64_t> wanted = hint->attrs.at("dst_vdevice").to_ints();
  const Name scope = hint->attrs.at("memory_scope").to_string();
  for (const VDevice& device : declared_vdevices(module.global_infos)) {
    if (device_type_of(device) == wanted[0] && device.id == wanted[1] && device.scope == scope)
      return device.name;
  }
  fail("the module declares no device of type ", wanted[0], " with id ", wanted[1], " and scope ",
       string_literal(scope), "; add it with I.module_global_infos({\"vdevice\": [...]})");
}

StructInfo with_vdevice(StructInfo tensor, Name vdevice) {
  StructInfoNode node = *tensor;
  node.vdevice = vdevice;
  return make_sinfo(node);
}

Module spread_forwards(const Module& module) {
  return rewrite_values(module, [&](Expr value, Builder&) -> Expr {
    const Call* hint = as_hint(value);
    if (!hint) return value;
    Call typed = *hint;
    typed.sinfo = with_vdevice(hint->sinfo, hinted_device(hint, module));
    return make(typed);
  });
}

// The device that later code wants each variable on.
class Wishes {
 public:
  Name device_of(const Var* var) const { return value_or(wished_, var, var->sinfo->vdevice); }

  void collect(const Function* function) {
    wish_for_result(function->body->result, function->result_sinfo());
    collect(function->body, {});
  }

 private:
  void wish(Expr value, Name device) {
    if (device.empty()) return;
    for_each_use(value, [&](const Var* var) {
      if (device_of(var).empty()) wished_[var] = device;
    });
  }

  void wish_for_result(Expr result, StructInfo type) {
    const auto* tuple = result->as<Tuple>();
    if (!tuple || tuple->fields.size() != type->fields.size()) return wish(result, type->vdevice);
    for (size_t i = 0; i < type->fields.size(); ++i)
      wish_for_result(tuple->fields[i], type->fields[i]);
  }

  void collect(const Seq* seq, Name device) {
    wish(seq->result, device);
    for (size_t block = seq->blocks.size(); block-- > 0;) {
      const List<Binding> bindings = seq->blocks[block].bindings;
      for (size_t i = bindings.size(); i-- > 0;)
        collect_in(bindings[i].value, device_of(bindings[i].var));
    }
  }

  void collect_in(Expr value, Name device) {
    if (const auto* function = value->as<Function>()) return collect(function);
    if (const auto* branch = value->as<If>()) {
      wish(branch->condition, device);
      collect(branch->then_branch, device);
      return collect(branch->else_branch, device);
    }
    if (as_call_of(ops::to_vdevice, value)) return;
    if (value->as<Call>()) {
      // The operands of a call belong together.
      for_each_use(value, [&](const Var* var) {
        if (device.empty()) device = device_of(var);
      });
    }
    wish(value, device);
  }

  std::unordered_map<const Var*, Name> wished_;
};

class HintResolver : public PassRewriter {
 public:
  using PassRewriter::PassRewriter;

 private:
  const Function* rewrite_function(const Function* function) override {
    wishes_.collect(function);
    for (const Var* param : function->params) {
      const Name device = wishes_.device_of(param);
      if (param->sinfo->is_tensor() && device != param->sinfo->vdevice)
        placed_[param] = make_var(param->name, with_vdevice(param->sinfo, device));
    }
    return Rewriter::rewrite_function(function);
  }

  const Var* rewrite_definition(const Var* var) override {
    return Rewriter::rewrite_definition(value_or(placed_, var, var));
  }

  void rewrite_binding(const Binding& binding) override {
    const Call* hint = as_hint(binding.value);
    if (!hint) return Rewriter::rewrite_binding(binding);
    const Expr data = rewrite(hint->args[0]);
    const Name device = hint->sinfo->vdevice;
    if (data->sinfo->vdevice != device && aliasing().is_seen_to_change(binding.var)) {
      fail(
          "this hint needs a copy to another device, which would miss what an in-place call writes "
          "afterwards; write R.to_vdevice where the copy is to be made");
    }
    rebind(binding, data->sinfo->vdevice == device
                        ? data
                        : call_op(ops::to_vdevice, {data}, {{"dst_vdevice", device}}));
  }

  Wishes wishes_;
  std::unordered_map<const Var*, const Var*> placed_;
};

}  // namespace

Module realize_vdevice(const Module& module, PassContext& context) {
  return HintResolver(spread_forwards(module), context).rewrite_module();
}

}  // namespace relax::passes
