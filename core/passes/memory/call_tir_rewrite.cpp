// Spells out what a call_tir does: allocate the outputs, then let the kernel write into them.
//
//                                               alloc = R.builtin.alloc_tensor(R.shape([4]), ...)
//   y = R.call_tir(cls.exp, (x,), ...)    =>    cls.exp(x, alloc)
//                                               y = alloc
//
// From here on a function is a list of effects on memory, and no longer a graph of values. An
// in-place call allocates nothing for the outputs that it writes over its inputs.

#include "core/ir/vdevice.h"
#include "core/ops/calls.h"
#include "core/ops/memory.h"
#include "core/passes/form/form.h"
#include "core/passes/memory/allocation.h"
#include "core/passes/memory/memory.h"
#include "core/passes/pass_rewriter.h"

namespace relax::passes {
namespace {

class OutputAllocator : public PassRewriter {
 public:
  using PassRewriter::PassRewriter;

 private:
  void rewrite_binding(const Binding& binding) override {
    const Expr value = rewrite(binding.value);
    const auto* call = value->as<Call>();
    const Op* op = call ? call->op : nullptr;
    if (op == &ops::call_tir_with_grad)
      remark("R.call_tir_with_grad is left: Gradient makes it an R.call_tir");
    const bool has_outputs =
        op == &ops::call_tir || op == &ops::call_tir_inplace || op == &ops::call_dps_packed;
    rebind(binding, has_outputs ? spell_out(call) : value);
  }

  Expr spell_out(const Call* call) {
    const Exprs inputs = ops::kernel_inputs_of(call);
    std::vector<Expr> arguments = inputs.to_vector();
    std::vector<Expr> outputs;
    for (const StructInfo output : ops::kernel_outputs_of(call)) {
      const std::optional<size_t> input = ops::input_under(call, outputs.size());
      outputs.push_back(input ? inputs[*input] : arguments.emplace_back(allocate(output)));
    }
    const Expr callee = call->args[0];
    const bool has_sizes = call->args.size() > 2;
    if (has_sizes) arguments.push_back(call->args[2]);
    emit(has_sizes ? call_op(ops::call_tir_dyn, {callee, tuple_expr(arguments)})
                   : call_function(callee, arguments),
         fresh_name("_"));
    return call->sinfo_args[0]->is_tuple() ? tuple_expr(outputs) : outputs[0];
  }

  Expr allocate(StructInfo tensor) {
    if (!tensor->is_tensor() || !tensor->dims)
      fail("an output must be a tensor of known shape to be allocated, but this is ", tensor);
    const auto index = index_of(devices_, tensor->vdevice);
    const Expr device = int_value(static_cast<int64_t>(index.value_or(0)));
    const Exprs operands{shape_expr(*tensor->dims), dtype_value(tensor->dtype), device,
                         string_value(index ? devices_[*index].scope : "global")};
    const Call* call = call_op(ops::alloc_tensor, operands, {}, {tensor});
    return emit(on_device(*this, call, device), fresh_name("alloc"));
  }

  std::vector<VDevice> devices_ = declared_vdevices(module().global_infos);
};

}  // namespace

Module call_tir_rewrite(const Module& module, PassContext& context) {
  return admit_effects(OutputAllocator(module, context).rewrite_module(), context);
}

}  // namespace relax::passes
