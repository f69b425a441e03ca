// Turns the operators that are left into instructions and functions of the virtual machine.
//
//   s = R.memory.alloc_storage(...)            s = R.vm.alloc_storage(...)
//   b = R.reshape(a, shape)             =>     b = R.call_packed("vm.builtin.reshape", a, shape)
//   R.memory.kill_tensor(a)                    R.vm.kill_object(a)
//
// The machine knows no operators. It can call a function by name, and little else.

#include <functional>

#include "core/builder/rewriter.h"
#include "core/ir/vdevice.h"
#include "core/ops/memory.h"
#include "core/ops/runtime.h"
#include "core/passes/form/form.h"
#include "core/passes/memory/allocation.h"
#include "core/passes/memory/reshape_views.h"
#include "core/passes/vm/builtins.h"
#include "core/passes/vm/vm.h"

namespace relax::passes {
namespace {

// `first`, and then the fields of the tuple `rest`.
Exprs spread(Expr first, Expr rest) {
  if (!rest->as<Tuple>()) fail("the arguments must be a tuple written in place, such as (x, y)");
  std::vector<Expr> all = rest->as<Tuple>()->fields.to_vector();
  all.insert(all.begin(), first);
  return all;
}

// The runtime needs all that R.memory.view lets one leave out.
Expr lower_view(const Call* call) {
  std::vector<Expr> args = call->args.to_vector();
  const auto is_left_out = [](Expr arg) { return arg->sinfo->is_void(); };
  if (std::all_of(args.begin() + 1, args.end(), is_left_out)) return args[0];
  const StructInfo data = args[0]->sinfo;
  if ((is_left_out(args[1]) && !data->dims) || (is_left_out(args[2]) && data->dtype.is_void()))
    fail("R.memory.view must be given the shape and the dtype that ", data, " leaves unknown");
  if (is_left_out(args[1])) args[1] = shape_expr(*data->dims);
  if (is_left_out(args[2])) args[2] = dtype_value(data->dtype);
  if (is_left_out(args[3])) args[3] = int_value(0);
  return call_view(args, call->sinfo);
}

Expr lower_copy(const Call* call, const Module& module) {
  const std::vector<VDevice> devices = declared_vdevices(module.global_infos);
  const VDevice& device = devices.at(index_of(devices, call->sinfo->vdevice).value());
  Call copy = *call_builtin("to_device",
                            {call->args[0], int_value(device_type_of(device)), int_value(device.id),
                             string_value(device.scope)},
                            call->sinfo);
  copy.attrs = {{"attrs_type_key", Name("relax.attrs.ToVDeviceAttrs")},
                {"dst_vdevice", device.to_attr()}};
  return make(copy);
}

Expr lower(Expr value, Builder& builder, bool keeps_types) {
  const auto* call = value->as<Call>();
  if (!call || !call->op) return value;
  const Op* op = call->op;
  const Exprs args = call->args;
  if (op == &ops::alloc_tensor)
    fail("the virtual machine has no R.builtin.alloc_tensor; run LowerAllocTensor first");
  if (op == &ops::plan_storage)
    return call_op(ops::vm_storage, {args[0], args[1], dtype_value(dtypes::uint8), args[2]});
  if (op == &ops::plan_tensor) return call_op(ops::vm_tensor, args);
  if (op == &ops::kill_storage || op == &ops::kill_tensor) return call_op(ops::kill_object, args);
  if (op == &ops::view) return lower_view(call);
  if (op == &ops::ensure_zero_offset) return call_builtin("ensure_zero_offset", args, call->sinfo);
  if (op == &ops::call_tir_dyn)
    return call_builtin("call_tir_dyn", spread(args[0], args[1]), call->sinfo);
  if (op == &ops::make_closure)
    return call_builtin("make_closure", spread(args[0], args[1]), call->sinfo);
  if (op == &ops::invoke_closure)
    return call_builtin_with_machine("invoke_closure", spread(args[0], args[1]),
                                     keeps_types ? call->sinfo : object_sinfo());
  if (op == &ops::call_py_func) return call_builtin(op->name, {tuple_expr(args)}, call->sinfo);
  if (op == &ops::to_vdevice) return lower_copy(call, builder.module());
  if (op->name == "reshape" || op == &ops::shape_of || op == &ops::tensor_to_shape)
    return call_builtin(op->name, args, call->sinfo);
  return value;
}

}  // namespace

// As in TVM, the result of a closure becomes an R.Object, unless what uses it needs to know more.
Module lower_runtime_builtin(const Module& module, FaultNotes notes) {
  check_reshapes_may_be_views(module);
  const auto lower_all = [&](bool keeps_types) {
    const auto change = [&](Expr value, Builder& builder) {
      return lower(value, builder, keeps_types);
    };
    return admit_effects(rewrite_values(module, change), notes);
  };
  try {
    return lower_all(false);
  } catch (const Diagnostic&) {
    return lower_all(true);
  }
}

}  // namespace relax::passes
