// The passes of TVM 0.25 that we lack, so that one of them is not taken for a slip.

#include "core/passes/table.h"

namespace relax {

bool is_pass_of_tvm(std::string_view name) {
  constexpr std::string_view others =
      " "
      "AdjustMatmulOrder AllocateWorkspace AlterOpImpl AttachAttrLayoutFreeBuffers "
      "AttachExternModules AttachGlobalSymbol BindParams BindSymbolicVars BundleModelParams "
      "CallTIRRewrite CombineParallelMatmul ComputePrimValue ConvertLayout ConvertToDataflow "
      "DataflowUseInplaceCalls DecomposeOpsForTraining ExpandMatmulOfSum "
      "FastMathTransform FoldBatchnormToConv2D FuseOpsByPattern FuseTransposeMatmul Gradient "
      "IPCAllReduceRewrite InlinePrivateFunctions KillAfterLastUse LambdaLift LazyGetInput "
      "LazySetOutput LazyTransformParams LiftTransformParams LowerAllocTensor "
      "LowerGPUIPCAllocStorage LowerRuntimeBuiltin MergeCompositeFunctions "
      "MetaScheduleApplyDatabase MetaScheduleTuneIRMod MetaScheduleTuneTIR NormalizeGlobalVar "
      "OptimizeLayoutTransform RealizeVDevice RemoveRedundantReshape RemoveUnusedOutputs "
      "ReorderPermuteDimsAfterConcat ReorderTakeAfterMatmul "
      "RewriteCUDAGraph RewriteDataflowReshape RunCodegen SpecializePrimFuncBasedOnCallSite "
      "SplitCallTIRByPattern SplitLayoutRewritePreproc StaticPlanBlockMemory ToMixedPrecision "
      "TopologicalSort UpdateVDevice VMBuiltinLower VMShapeLower ";
  return find_pass(name) || others.find(cat(" ", name, " ")) != std::string_view::npos;
}

}  // namespace relax
