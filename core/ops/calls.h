// The operators that call kernels, external functions and closures.
#pragma once

#include "core/builder/op.h"
#include "core/ir/module.h"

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
extern const Op call_py_func;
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
// Null where `module` has no kernel of that name, as when ApplyPassToFunction hides it.
inline const PrimFunc* kernel_of(const Call* call, const Module& module) {
  return module.find_as<PrimFunc>(kernel_name_of(call));
}
// The position of the input that output number `output` is written over; nothing for a fresh one.
std::optional<size_t> input_under(const Call* call, size_t output);
// The same call of another kernel, on other inputs where they are given.
const Call* with_kernel(const Call* call, Expr kernel, std::optional<Exprs> inputs = std::nullopt);

}  // namespace relax::ops
