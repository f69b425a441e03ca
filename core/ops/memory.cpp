#include "core/ops/memory.h"

#include <array>

#include "core/ir/scalar_ops.h"
#include "core/ops/registry.h"
#include "core/ops/runtime.h"

namespace relax::ops {
namespace {

using Form = Input::Form;

StructInfo gives_storage(const CallSite& /*site*/) { return object_sinfo(); }

DType dtype_in(Expr operand) {
  const auto* dtype = operand->as<DTypeValue>();
  return dtype ? dtype->value : dtypes::unknown;
}

StructInfo tensor_of(const CallSite& site, Expr shape, Expr dtype) {
  if (shape->sinfo->kind != StructKind::Shape) site.fail(" needs a shape, but got ", shape->sinfo);
  if (const auto* literal = shape->as<ShapeExpr>())
    return tensor_sinfo(literal->dims, dtype_in(dtype));
  return make_sinfo({.kind = StructKind::Tensor,
                     .ndim = shape->sinfo->ndim,
                     .dtype = dtype_in(dtype),
                     .shape_var = shape->as<Var>()});
}

StructInfo infer_tensor_in_storage(const CallSite& site) {
  return tensor_of(site, site.arg(2), site.arg(3));
}

StructInfo infer_vm_tensor(const CallSite& site) {
  const StructInfo tensor = infer_tensor_in_storage(site);
  if (!tensor->shape_var) return tensor;
  const auto dims = tensor->shape_var->sinfo->dims;
  return dims ? tensor_sinfo(*dims, tensor->dtype)
              : tensor_sinfo_of_rank(tensor->ndim, tensor->dtype);
}

// Null where the shape or the dtype is unknown.
Scalar bytes_of(StructInfo tensor) {
  if (!tensor->dims || tensor->dtype.is_void()) return {};
  Scalar bytes = int_imm(static_cast<int64_t>(tensor->dtype.bytes()));
  for (const Scalar size : *tensor->dims) bytes = bytes * size;
  return bytes;
}

// An empty tuple in place of an operand means "as it is".
StructInfo infer_view(const CallSite& site) {
  const StructInfo data = site.tensor(0);
  const StructInfo shape = site.arg(1)->sinfo;
  const StructInfo dtype = site.arg(2)->sinfo;
  const StructInfo offset = site.arg(3)->sinfo;
  if (!shape->is_void() && shape->kind != StructKind::Shape)
    site.fail(" needs a shape, but got ", shape);
  if (!dtype->is_void() && dtype->kind != StructKind::Object)
    site.fail(" needs a dtype, but got ", dtype);
  if (!offset->is_void() && (offset->kind != StructKind::Prim || offset->dtype != dtypes::int64)) {
    site.fail(" needs an int64 as its offset, but got ", offset);
  }
  StructInfoNode node = *data;
  node.shape_var = nullptr;
  if (!shape->is_void()) {
    node.dims = shape->dims;
    node.ndim = shape->ndim;
  }
  if (!dtype->is_void()) node.dtype = dtype_in(site.arg(2));
  const StructInfo view = make_sinfo(node);

  const Scalar start = offset->is_void() ? int_imm(0) : offset->value;
  const Scalar needed = bytes_of(view);
  const Scalar held = bytes_of(data);
  if (start && needed && held && site.analyzer.proves(start + needed > held)) {
    site.fail(" needs ", needed, " bytes from offset ", start, ", but ", data, " holds only ",
              held);
  }
  return view;
}

const Attr unchanged = List<Attr>();

const std::vector<Input> tensor_in_storage_inputs{"storage",
                                                  "offset",
                                                  {"shape", Form::Shape},
                                                  {"dtype", Form::DType},
                                                  {"runtime_device_ind", Form::Value, 0}};

}  // namespace

const Op view{
    .name = "memory.view",
    .summary = "The same memory, seen with another shape, dtype or offset.",
    .inputs = {"data",
               {"shape", Form::Shape, unchanged},
               {"dtype", Form::DType, unchanged},
               {"relative_byte_offset", Form::Value, unchanged}},
    .infer = infer_view,
};

const Op ensure_zero_offset{
    .name = "memory.ensure_zero_offset",
    .summary = "The same tensor, starting at the first byte of its memory.",
    .inputs = {"data"},
    .infer = same_as_operand,
};

const Op alloc_tensor{
    .name = "builtin.alloc_tensor",
    .summary = "A new tensor, before memory is planned.",
    .inputs = {{"shape", Form::Shape},
               {"dtype", Form::DType},
               "runtime_device_index",
               {"storage_scope", Form::Value, "global"}},
    .allocates = true,
    .infer = [](const CallSite& site) { return tensor_of(site, site.arg(0), site.arg(1)); },
};

const Op plan_storage{
    .name = "memory.alloc_storage",
    .summary = "Planned memory, which several tensors may use in turn.",
    .inputs = {{"size", Form::Shape},
               "virtual_device_index",
               "storage_scope",
               {"dtype", Form::DType}},
    .allocates = true,
    .infer = gives_storage,
};

const Op plan_tensor{
    .name = "memory.alloc_tensor",
    .summary = "A tensor in planned memory.",
    .inputs = tensor_in_storage_inputs,
    .allocates = true,
    .infer = infer_tensor_in_storage,
};

const Op kill_storage{
    .name = "memory.kill_storage",
    .summary = "Says that planned memory is not used again.",
    .inputs = {"storage"},
    .is_pure = false,
    .infer = gives_nothing,
};

const Op kill_tensor{
    .name = "memory.kill_tensor",
    .summary = "Says that a tensor is not used again.",
    .inputs = {"tensor"},
    .is_pure = false,
    .infer = gives_nothing,
};

const Op vm_storage{
    .name = "vm.alloc_storage",
    .summary = "The virtual machine's instruction for allocating memory.",
    .inputs = {{"shape", Form::Shape},
               "runtime_device_index",
               {"dtype", Form::DType},
               {"storage_scope", Form::Value, "global"}},
    .allocates = true,
    .infer = gives_storage,
};

const Op vm_tensor{
    .name = "vm.alloc_tensor",
    .summary = "The virtual machine's instruction for a tensor in allocated memory.",
    .inputs = tensor_in_storage_inputs,
    .allocates = true,
    .infer = infer_vm_tensor,
};

const Op kill_object{
    .name = "vm.kill_object",
    .summary = "The virtual machine's instruction for releasing a value.",
    .inputs = {"obj"},
    .is_pure = false,
    .infer = gives_nothing,
};

const Op call_tir_dyn{
    .name = "vm.call_tir_dyn",
    .summary = "Calls a kernel, passing the sizes in its last argument as scalars.",
    .inputs = {"func", "args"},
    .is_pure = false,
    .infer = gives_nothing,
};

std::vector<const Op*> memory_ops() {
  return {&view,        &ensure_zero_offset, &alloc_tensor, &plan_storage,
          &plan_tensor, &kill_storage,       &kill_tensor,  &vm_storage,
          &vm_tensor,   &kill_object,        &call_tir_dyn};
}

bool is_view(const Op* op) {
  static const std::array views{&op_named("reshape"), &view, &ensure_zero_offset};
  return contains(views, op);
}

bool only_names_memory(const Op* op) {
  static const std::array names{&view,
                                &ensure_zero_offset,
                                &plan_tensor,
                                &vm_tensor,
                                &to_vdevice,
                                &hint_on_device,
                                &stop_lift_params,
                                &op_named("grad.no_grad"),
                                &op_named("grad.start_checkpoint"),
                                &op_named("grad.end_checkpoint")};
  return contains(names, op);
}

bool may_become_view(const Op* op) {
  static const std::array reshapes{&op_named("expand_dims"), &op_named("squeeze"),
                                   &op_named("flatten"), &op_named("nn.batch_flatten"),
                                   &op_named("permute_dims")};
  return is_view(op) || contains(reshapes, op);
}

}  // namespace relax::ops
