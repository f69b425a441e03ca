// Labels each kernel with how its outputs depend on its inputs, for FuseOps to read.
//
//   def relu(x, out):                       def relu(x, out):
//       ...                          =>         T.func_attr({"op_pattern": 0})
//       out[i] = T.max(x[i], 0)                 ...
//
// 0 is elementwise, 1 broadcast, 2 injective, 3 a reduction, 4 a kernel such as matmul that only
// elementwise work may follow, and 8 opaque. A label that is there already is kept.

#include "core/analysis/op_pattern.h"
#include "core/ir/function_attrs.h"
#include "core/passes/fusion/fusion.h"

namespace relax::passes {

Module annotate_tir_op_pattern(const Module& module) {
  Module result = module;
  for (const auto& [name, function] : module.functions()) {
    const auto* kernel = function->as<PrimFunc>();
    if (!kernel || kernel->attrs.has(op_pattern_attr)) continue;
    const auto pattern = static_cast<int64_t>(op_pattern_of(kernel));
    result.set(name, with_attr(kernel, op_pattern_attr, pattern));
  }
  return result;
}

}  // namespace relax::passes
