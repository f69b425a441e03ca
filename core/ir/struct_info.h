// Struct info: Relax's types, which also carry what is known of shapes.
#pragma once

#include <optional>

#include "core/ir/scalar.h"

namespace relax {

struct Var;
struct StructInfoNode;
using StructInfo = const StructInfoNode*;

inline constexpr int unknown_rank = -1;

enum class StructKind : uint8_t { Object, Prim, Shape, Tensor, Tuple, Func };

struct StructInfoNode {
  StructKind kind;

  // Tensor and Shape.
  int ndim = unknown_rank;
  std::optional<Scalars> dims{};
  // Tensor and Prim.
  DType dtype{};
  // Tensor.
  const Var* shape_var = nullptr;  // Where the shape is a run-time value, in place of `dims`.
  Name vdevice{};                  // As printed, such as "cuda:0:global"; empty for none.
  // Prim, where the value is known.
  Scalar value{};
  // A Tuple's fields, or a Func's parameters.
  List<StructInfo> fields{};
  // Func. An opaque one takes any arguments.
  StructInfo result = nullptr;
  bool is_opaque = false;
  bool is_pure = false;

  // `make_sinfo` works out these four, and enforces the limits.
  bool has_size_vars = false;
  bool has_shape_vars = false;
  uint16_t depth = 1;
  uint32_t nodes = 1;

  bool is_tensor() const { return kind == StructKind::Tensor; }
  bool is_tuple() const { return kind == StructKind::Tuple; }
  bool is_void() const { return is_tuple() && fields.empty(); }
};

// Sizes become int64, and `ndim` follows `dims`.
StructInfo make_sinfo(StructInfoNode node);

StructInfo object_sinfo();
StructInfo prim_sinfo(DType dtype);
StructInfo prim_sinfo(Scalar value);
StructInfo shape_sinfo(Scalars dims);
StructInfo shape_sinfo_of_rank(int ndim);
StructInfo tensor_sinfo(Scalars dims, DType dtype, Name vdevice = {});
StructInfo tensor_sinfo_of_rank(int ndim, DType dtype, Name vdevice = {});
StructInfo tuple_sinfo(List<StructInfo> fields);
StructInfo func_sinfo(List<StructInfo> params, StructInfo result, bool is_pure);
StructInfo opaque_func_sinfo(StructInfo result, bool is_pure);
StructInfo with_dtype(StructInfo tensor, DType dtype);

// The same structure over the same variables.
bool same(StructInfo a, StructInfo b);

// Calls `visit` on each size and known value, in the order that they print.
void for_each_size(StructInfo sinfo, FunctionRef<void(Scalar)> visit);

// Calls `visit` on each mention of a symbolic variable in those.
void for_each_size_var(StructInfo sinfo, FunctionRef<void(Scalar)> visit);

// Applies `rewrite` to every node, innermost first. Untouched parts come back as they are.
StructInfo rewrite_types(StructInfo sinfo, FunctionRef<StructInfo(StructInfo)> rewrite);
StructInfo rewrite_sizes(StructInfo sinfo, FunctionRef<Scalar(Scalar)> rewrite);

}  // namespace relax
