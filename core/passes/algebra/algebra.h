// Passes that rewrite one formula as a cheaper one.
#pragma once

#include <unordered_map>

#include "core/passes/pass.h"

namespace relax::passes {

// What the check of CombineParallelMatmul is told of the products that would become one.
struct ParallelMatmuls {
  Expr input;
  std::vector<Expr> weights;
  std::vector<Expr> biases;                              // Empty unless they would be joined too.
  const std::unordered_map<const Var*, Expr>& bindings;  // Of the whole function.
};
using CombineCheck = Callback<bool(const ParallelMatmuls&)>;

Module adjust_matmul_order(const Module& module, PassContext& context);
// A check that gives false keeps the products apart.
Module combine_parallel_matmul(const Module& module, PassContext& context,
                               const CombineCheck* check = nullptr);
Module expand_matmul_of_sum(const Module& module, PassContext& context);
Module reorder_permute_dims_after_concat(const Module& module, PassContext& context);
Module reorder_take_after_matmul(const Module& module, PassContext& context);
Module fuse_transpose_matmul(const Module& module, PassContext& context);
Module fold_batchnorm_to_conv2d(const Module& module, PassContext& context);
Module optimize_layout_transform(const Module& module, PassContext& context);
Module remove_redundant_reshape(const Module& module, FaultNotes notes = {});

}  // namespace relax::passes
