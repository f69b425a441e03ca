// The steps by which an R.builtin.alloc_tensor becomes storage and a tensor in it.
#pragma once

#include "core/builder/builder.h"

namespace relax::passes {

// The operands of an R.builtin.alloc_tensor.
struct Allocation {
  // Fails unless they are written in place.
  explicit Allocation(const Call* call);

  const ShapeExpr* shape;
  DType dtype;
  Expr device;  // Its position among the module's devices.
  Name scope;
};

inline Expr int_value(int64_t value) { return prim_value(int_imm(value)); }

// `call`, which makes a tensor, in normal form and with the module's `device` in its type.
Expr on_device(Builder& builder, const Call* call, Expr device);

const Var* emit_storage(Builder& builder, const Allocation& allocation, Scalar bytes, DType dtype);
Expr tensor_in(Builder& builder, const Var* storage, const Allocation& allocation);

}  // namespace relax::passes
