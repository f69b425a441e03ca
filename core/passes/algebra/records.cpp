#include "core/passes/records.h"

#include "core/passes/algebra/algebra.h"

namespace relax::passes {
namespace {

Module run_combine(const Module& module, Arguments arguments, PassContext& context) {
  const auto* check = callback_in<CombineCheck>(
      arguments["check"], "a callback that says whether to combine some products");
  return combine_parallel_matmul(module, context, check);
}

}  // namespace

std::vector<PassRecord> algebra_records() {
  return {
      {.name = "AdjustMatmulOrder",
       .summary = "Brackets a product of three matrices in the cheaper way.",
       .idle = "no product of three matrices is known to be cheaper the other way",
       .opt_level = 1,
       .run = plain<adjust_matmul_order>},
      {.name = "CombineParallelMatmul",
       .summary = "Makes one wide product of several that have the same left operand.",
       .idle = "no products with the same left operand can be joined",
       .parameters = {{"check", Type::Callback, "Says whether to combine some products.", "None"}},
       .run = run_combine},
      {.name = "ExpandMatmulOfSum",
       .summary = "Turns a product with a sum into a sum of products.",
       .idle = "no product has a sum to expand as its right operand",
       .opt_level = 1,
       .run = plain<expand_matmul_of_sum>},
      {.name = "ReorderPermuteDimsAfterConcat",
       .summary = "Joins tensors first, and permutes them once.",
       .idle = "no R.concat joins tensors that are all permuted alike",
       .opt_level = 1,
       .run = plain<reorder_permute_dims_after_concat>},
      {.name = "ReorderTakeAfterMatmul",
       .summary = "Multiplies by a whole table of weights, and picks from the result.",
       .idle = "no product has an R.take that can move as its right operand",
       .opt_level = 1,
       .run = plain<reorder_take_after_matmul>},
      {.name = "FuseTransposeMatmul",
       .summary = "Multiplies by a transposed matrix without making it.",
       .idle = "no product has a transposed matrix as its right operand",
       .run = plain<fuse_transpose_matmul>},
      {.name = "FoldBatchnormToConv2D",
       .summary = "Moves a batch normalisation into the weights of the convolution before it.",
       .idle = "no batch_norm follows a conv2d with constants for both",
       .run = plain<fold_batchnorm_to_conv2d>},
      {.name = "OptimizeLayoutTransform",
       .summary = "Removes a change of layout together with the one that undoes it.",
       .idle = "no R.layout_transform undoes another",
       .run = plain<optimize_layout_transform>},
      {.name = "RemoveRedundantReshape",
       .summary = "Removes reshapes that change nothing, or that another one follows.",
       .idle = "outside fused groups, no R.reshape keeps a shape or follows another",
       .run = plain<remove_redundant_reshape>},
  };
}

}  // namespace relax::passes
