// A few graph passes in any order, and then often a part of a build, with steps left out or repeated.

#include "core/support/text.h"
#include "tests/random/structured.h"

namespace relax::random_programs {
namespace {

using Words = std::vector<std::string>;

const std::string patterns =
    R"([("lib.matmul_relu", is_op("relax.nn.relu")(is_op("relax.add")(is_op("relax.matmul")(wildcard(), wildcard()), wildcard()))), )"
    R"(("lib.matmul", is_op("relax.matmul")(wildcard(), wildcard())), )"
    R"(("lib.conv", is_op("relax.nn.conv2d")(wildcard(), wildcard())), )"
    R"(("lib.add", is_op("relax.add")(wildcard(), wildcard())), )"
    R"(("dsp.tanh", is_op("relax.tanh")(wildcard()))])";

const Words graph_passes{
    "Normalize()",
    "NormalizeGlobalVar()",
    "AttachGlobalSymbol()",
    "ConvertToDataflow()",
    "ConvertToDataflow(1)",
    "ToNonDataflow()",
    "LambdaLift()",
    "RemovePurityChecking()",
    "CanonicalizeBindings()",
    "EliminateCommonSubexpr()",
    "EliminateCommonSubexpr(call_only=True)",
    "DeadCodeElimination()",
    "FoldConstant()",
    "ExpandTupleArguments()",
    "RemoveUnusedParameters()",
    "RemoveUnusedOutputs()",
    "DecomposeOpsForInference()",
    "DecomposeOpsForTraining()",
    "ToMixedPrecision()",
    R"(ConvertLayout({"relax.nn.conv2d": ["NHWC", "OHWI"]}))",
    "RealizeVDevice()",
    "DataflowUseInplaceCalls()",
    "InlinePrivateFunctions()",
    R"(TopologicalSort(order="depth-first", direction="from-outputs"))",
    R"(TopologicalSort(order="breadth-first", direction="from-inputs"))",
    "AdjustMatmulOrder()",
    "CombineParallelMatmul()",
    "ExpandMatmulOfSum()",
    "FuseTransposeMatmul()",
    "ReorderPermuteDimsAfterConcat()",
    "ReorderTakeAfterMatmul()",
    "RemoveRedundantReshape()",
    "FastMathTransform()",
    R"(TopologicalSort(order="depth-first", direction="from-inputs"))",
    cat("FuseOpsByPattern(", patterns, ")"),
    cat("FuseOpsByPattern(", patterns, ")\nMergeCompositeFunctions()"),
    cat("FuseOpsByPattern(", patterns, ", annotate_codegen=True)\nRunCodegen()"),
};

// These change main's parameters, so a pipeline has at most one.
const Words parameter_passes{
    R"(BindParams("main", {"bias": R.const([1.0, 2.0, 3.0, 4.0], "float32")}))",
    "LiftTransformParams()",
    "BundleModelParams()",
    "LiftTransformParams()\nToNonDataflow()\nLazyTransformParams()",
    "LazyGetInput()",
    "LazySetOutput()",
    "LegalizeOps()\nAttachAttrLayoutFreeBuffers()\nSplitLayoutRewritePreproc()",
};

// These may come at any point of a build.
const Words cleaning_passes{
    "CanonicalizeBindings()", "EliminateCommonSubexpr()", "DeadCodeElimination()",
    "FoldConstant()",         "InlinePrivateFunctions()",
};

struct Stage {
  const char* passes;
  bool is_optional;
  bool is_repeatable = true;
};
const std::vector<Stage> build{
    {"DecomposeOpsForInference()\nLegalizeOps()", false},
    {"FoldConstant()", true},
    {"AnnotateTIROpPattern()\nFuseOps()", true},
    {"FuseTIR()", false},
    {"DeadCodeElimination()", true},
    {"SpecializePrimFuncBasedOnCallSite()", true},
    {"RewriteDataflowReshape()", true},
    {"LambdaLift()", true},
    {"ToNonDataflow()", true},
    {"RemovePurityChecking()", true},
    {"CallTIRRewrite()", false},
    {"StaticPlanBlockMemory()", true},
    {"with PassContext(config={\"relax.backend.use_cuda_graph\": True}):\n    RewriteCUDAGraph()",
     true},
    {"LowerAllocTensor()", false},
    {"KillAfterLastUse()", true},
    {"LowerRuntimeBuiltin()", false},
    {"ComputePrimValue()\nVMShapeLower()", false, false},
    {"AttachGlobalSymbol()", false, false},
};

}  // namespace

std::string random_pipeline(Dice& dice, const Traits& traits) {
  Words passes;
  if (traits.is_loss)
    passes.push_back(dice.pick({"Gradient(\"main\")", R"(Gradient("main", ["w0", "x"]))"}));
  if (traits.is_symbolic && dice.one_in(6)) passes.emplace_back(R"(BindSymbolicVars({"n": 3}))");
  const bool builds = dice.one_in(2);
  const size_t count = builds ? dice.below(3) : 1 + dice.below(4);
  const size_t parameters_at = traits.has_weights ? dice.below(count + 1) : count;
  if (dice.one_in(3)) passes.emplace_back("DataflowUseInplaceCalls()");
  Words used;
  for (size_t i = 0; i < count; ++i) {
    passes.push_back(i == parameters_at ? dice.pick(parameter_passes)
                                        : used.emplace_back(dice.pick(graph_passes)));
    if (!used.empty() && dice.one_in(4)) passes.push_back(dice.pick(used));
  }
  for (size_t i = 0, end = builds ? 1 + dice.below(build.size()) : 0; i < end; ++i) {
    if (build[i].is_optional && dice.one_in(2)) continue;
    passes.emplace_back(build[i].passes);
    if (!build[i].is_repeatable) continue;
    if (dice.one_in(10)) passes.emplace_back(build[i].passes);
    if (dice.one_in(10)) passes.push_back(dice.pick(cleaning_passes));
  }
  return join(passes, "\n");
}

}  // namespace relax::random_programs
