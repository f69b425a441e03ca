// The operators that call kernels, external functions and closures.
#pragma once

#include "core/builder/op.h"

namespace relax::ops {

// Operands: the kernel, a tuple of its inputs, and perhaps a shape of the sizes that it takes after
// its outputs. The one struct info argument is the output, or a tuple of them.
extern const Op call_tir;
extern const Op call_tir_inplace;  // Attribute: inplace_indices.
extern const Op call_tir_with_grad;

extern const Op call_dps_packed;
extern const Op call_pure_packed;
extern const Op call_inplace_packed;
extern const Op call_builtin_with_ctx;
extern const Op make_closure;
extern const Op invoke_closure;
extern const Op invoke_pure_closure;

std::vector<const Op*> call_ops();

// Null unless `expr` is a call_tir, in any of its three forms.
const Call* as_kernel_call(Expr expr);
inline Name kernel_name_of(const Call* call) {
  return static_cast<const GlobalVar*>(call->args[0])->name;
}
inline Exprs kernel_inputs_of(const Call* call) {
  return static_cast<const Tuple*>(call->args[1])->fields;
}

List<StructInfo> kernel_outputs_of(const Call* call);

}  // namespace relax::ops
