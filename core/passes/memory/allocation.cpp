#include "core/passes/memory/allocation.h"

#include "core/ir/vdevice.h"
#include "core/ops/memory.h"

namespace relax::passes {

Allocation::Allocation(const Call* call)
    : shape(call->args[0]->as<ShapeExpr>()), dtype(call->sinfo->dtype), device(call->args[2]) {
  const auto* written_scope = call->args[3]->as<StringValue>();
  if (!shape || dtype.is_void() || !device->as<PrimValue>() || !written_scope) {
    fail(
        "R.builtin.alloc_tensor needs its shape, dtype, device and scope written in place, as in "
        R"(R.builtin.alloc_tensor(R.shape([n, 4]), "float32", 0))");
  }
  scope = written_scope->value;
}

Expr on_device(Builder& builder, const Call* call, Expr device) {
  const Expr normal = builder.normalize(call);
  const std::vector<VDevice> devices = declared_vdevices(builder.module().global_infos);
  const int64_t index = as_int(device->sinfo->value).value_or(-1);
  if (index < 0 || index >= std::ssize(devices)) return normal;
  Call placed = *normal->as<Call>();
  StructInfoNode type = *placed.sinfo;
  type.vdevice = devices[static_cast<size_t>(index)].name;
  placed.sinfo = make_sinfo(type);
  return make(placed);
}

const Var* emit_storage(Builder& builder, const Allocation& allocation, Scalar bytes, DType dtype) {
  const Exprs operands{shape_expr({bytes}), allocation.device, string_value(allocation.scope),
                       dtype_value(dtype)};
  return builder.emit(call_op(ops::plan_storage, operands), builder.fresh_name("storage"));
}

Expr tensor_in(Builder& builder, const Var* storage, const Allocation& allocation) {
  const Exprs operands{storage, int_value(0), allocation.shape, dtype_value(allocation.dtype),
                       allocation.device};
  return on_device(builder, call_op(ops::plan_tensor, operands), allocation.device);
}

}  // namespace relax::passes
