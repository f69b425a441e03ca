// Calls of the functions that the virtual machine provides, which are named "vm.builtin.*".
#pragma once

#include "core/ops/calls.h"

namespace relax::passes {

inline constexpr std::string_view builtin_prefix = "vm.builtin.";

inline const Call* call_builtin(std::string_view name, Exprs args, StructInfo result) {
  return call_function(extern_func(cat(builtin_prefix, name)), args, {result});
}

// For those that also get the virtual machine itself.
inline const Call* call_builtin_with_machine(std::string_view name, Exprs args, StructInfo result) {
  return call_op(ops::call_builtin_with_ctx,
                 {extern_func(cat(builtin_prefix, name)), tuple_expr(args)}, {}, {result});
}

// The runtime's function for a view. Its calls declare no result, so the callee carries the type.
inline constexpr std::string_view view_function = "runtime.TVMTensorCreateView";

inline const Call* call_view(Exprs args, StructInfo result) {
  return call_function(make(ExternFunc{opaque_func_sinfo(result, true), view_function}), args);
}

// Marks a kernel that runs on the processor, whichever device the tensors are on.
inline Attrs host_kernel_attrs() { return {{"tirx.is_host_func", true}}; }

}  // namespace relax::passes
