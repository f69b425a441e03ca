#include "core/ir/struct_info.h"

#include "core/ir/scalar_ops.h"
#include "core/support/diagnostic.h"
#include "core/support/limits.h"

namespace relax {
namespace {

Scalar as_size(Scalar size) {
  if (size->dtype == dtypes::int64) return size;
  if (!size->dtype.is_integer()) fail("a size must be an integer, but this is ", size->dtype);
  return cast(size, dtypes::int64);
}

}  // namespace

StructInfo make_sinfo(StructInfoNode node) {
  node.has_size_vars = node.value && node.value->has_vars;
  node.has_shape_vars = node.shape_var != nullptr;
  if (node.dims) {
    bool are_int64 = true;
    for (const Scalar size : *node.dims) {
      node.has_size_vars = node.has_size_vars || size->has_vars;
      are_int64 = are_int64 && size->dtype == dtypes::int64;
    }
    if (!are_int64) node.dims = Scalars::of_each(*node.dims, as_size);
    node.ndim = static_cast<int>(node.dims->size());
  }
  if (node.ndim > limits::tensor_rank) {
    fail("a rank of ", node.ndim, " is past the limit of ", limits::tensor_rank);
  }
  node.depth = 1;
  node.nodes = 1;
  for (const Scalar size : node.dims.value_or(Scalars())) node.nodes += size->nodes - 1;
  const auto count = [&](StructInfo part) {
    node.has_size_vars = node.has_size_vars || part->has_size_vars;
    node.has_shape_vars = node.has_shape_vars || part->has_shape_vars;
    node.depth = std::max<uint16_t>(node.depth, part->depth + 1);
    node.nodes += part->nodes;
    if (node.depth > limits::nesting || node.nodes > limits::tree_nodes) {
      fail("this type is past the limit of ", limits::nesting, " levels and ", limits::tree_nodes,
           " parts");
    }
  };
  std::ranges::for_each(node.fields, count);
  if (node.result) count(node.result);
  return make(node);
}

StructInfo object_sinfo() {
  static const StructInfoNode object{.kind = StructKind::Object};
  return &object;
}

StructInfo prim_sinfo(DType dtype) {
  return make_sinfo({.kind = StructKind::Prim, .dtype = dtype});
}

StructInfo prim_sinfo(Scalar value) {
  return make_sinfo({.kind = StructKind::Prim, .dtype = value->dtype, .value = value});
}

StructInfo shape_sinfo(Scalars dims) {
  return make_sinfo({.kind = StructKind::Shape, .dims = dims});
}

StructInfo shape_sinfo_of_rank(int ndim) {
  return make_sinfo({.kind = StructKind::Shape, .ndim = ndim});
}

StructInfo tensor_sinfo(Scalars dims, DType dtype, Name vdevice) {
  return make_sinfo({.kind = StructKind::Tensor, .dims = dims, .dtype = dtype, .vdevice = vdevice});
}

StructInfo tensor_sinfo_of_rank(int ndim, DType dtype, Name vdevice) {
  return make_sinfo({.kind = StructKind::Tensor, .ndim = ndim, .dtype = dtype, .vdevice = vdevice});
}

StructInfo tuple_sinfo(List<StructInfo> fields) {
  return make_sinfo({.kind = StructKind::Tuple, .fields = fields});
}

StructInfo func_sinfo(List<StructInfo> params, StructInfo result, bool is_pure) {
  return make_sinfo(
      {.kind = StructKind::Func, .fields = params, .result = result, .is_pure = is_pure});
}

StructInfo opaque_func_sinfo(StructInfo result, bool is_pure) {
  return make_sinfo(
      {.kind = StructKind::Func, .result = result, .is_opaque = true, .is_pure = is_pure});
}

StructInfo with_dtype(StructInfo tensor, DType dtype) {
  if (tensor->dtype == dtype) return tensor;
  StructInfoNode node = *tensor;
  node.dtype = dtype;
  return make_sinfo(node);
}

bool same(StructInfo a, StructInfo b) {
  if (a == b) return true;
  if (!a || !b) return false;
  return a->kind == b->kind && a->ndim == b->ndim && a->dtype == b->dtype &&
         a->dims.has_value() == b->dims.has_value() && (!a->dims || same(*a->dims, *b->dims)) &&
         a->shape_var == b->shape_var && a->vdevice == b->vdevice && same(a->value, b->value) &&
         a->is_opaque == b->is_opaque && a->is_pure == b->is_pure && same(a->result, b->result) &&
         std::ranges::equal(a->fields, b->fields,
                            [](StructInfo x, StructInfo y) { return same(x, y); });
}

void for_each_size(StructInfo sinfo, FunctionRef<void(Scalar)> visit) {
  for (const Scalar size : sinfo->dims.value_or(Scalars())) visit(size);
  if (sinfo->value) visit(sinfo->value);
  for (const StructInfo field : sinfo->fields) for_each_size(field, visit);
  if (sinfo->result) for_each_size(sinfo->result, visit);
}

void for_each_size_var(StructInfo sinfo, FunctionRef<void(Scalar)> visit) {
  if (!sinfo->has_size_vars) return;
  for (const Scalar size : sinfo->dims.value_or(Scalars())) {
    if (is_var(size)) {
      visit(size);
    } else if (size->has_vars) {
      for_each_var(size, visit);
    }
  }
  if (sinfo->value) for_each_var(sinfo->value, visit);
  for (const StructInfo field : sinfo->fields) for_each_size_var(field, visit);
  if (sinfo->result) for_each_size_var(sinfo->result, visit);
}

StructInfo rewrite_types(StructInfo sinfo, FunctionRef<StructInfo(StructInfo)> rewrite) {
  if (sinfo->depth == 1) return rewrite(sinfo);
  StructInfoNode node = *sinfo;
  node.fields =
      rewrite_each(node.fields, [&](StructInfo field) { return rewrite_types(field, rewrite); });
  if (node.result) node.result = rewrite_types(node.result, rewrite);
  return rewrite(node.fields == sinfo->fields && node.result == sinfo->result ? sinfo
                                                                              : make_sinfo(node));
}

StructInfo rewrite_sizes(StructInfo sinfo, FunctionRef<Scalar(Scalar)> rewrite) {
  return rewrite_types(sinfo, [&](StructInfo part) {
    const Scalars dims = rewrite_each(part->dims.value_or(Scalars()), rewrite);
    const Scalar value = part->value ? rewrite(part->value) : Scalar();
    if (dims == part->dims.value_or(Scalars()) && value == part->value) return part;
    StructInfoNode node = *part;
    if (node.dims) node.dims = dims;
    node.value = value;
    return make_sinfo(node);
  });
}

}  // namespace relax
