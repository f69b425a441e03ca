// For each pass, a layer that gives it work to do, and the passes that must come before it.

import {
  type Direction,
  type Layer,
  type RelaxLayer,
  relaxModule,
  relayModule,
} from "./growth-modules.ts";

export interface Workload {
  module(direction: Direction, count: number): string;
  passes(direction: Direction, count: number): string;
  /** As TVM's own is. At the large sizes it is past our limits. */
  hasQuadraticText?: boolean;
}

type Passes = string | Workload["passes"];

const workload = (module: Workload["module"], passes: Passes): Workload => ({
  module,
  passes: typeof passes === "string" ? () => passes : passes,
});
const relax = (layer: RelaxLayer, passes: Passes) =>
  workload((direction, count) => relaxModule(layer, direction, count), passes);
const relay = (layer: Layer, passes: Passes) =>
  workload((direction, count) => relayModule(layer, direction, count), passes);

/** `text` for each layer, with its number for `$`. */
const listed = (count: number, text: string) =>
  Array.from({ length: count }, (_, i) => text.replaceAll("$", String(i))).join(", ");

const SQUARE = 'R.Tensor((4, 4), "float32")';
const ONE_INPUT = 'R.func_attr({"num_input": 1})';

const dense: RelaxLayer = {
  weights: `w$: ${SQUARE}`,
  body: "t$ = R.permute_dims(w$)\np$ = R.matmul(x$, t$)\ny$ = R.tanh(p$)",
  functionHeader: ONE_INPUT,
};

const sized: RelaxLayer = {
  weights: 'w$: R.Tensor(("n$",), "float32")',
  body: `n$ = T.int64()
m$ = T.int64()
c$ = R.match_cast(w$, R.Tensor((m$,), "float32"))
if R.prim_value(m$ % 2 == 0):
 y$ = R.add(x$, R.sum(c$))
else:
 y$ = x$`,
  isOutsideDataflow: true,
};

const kernel = (attributes: string, statements: string) => `@T.prim_func(private=True, s_tir=True)
def k$(a: T.Buffer((ROWS, 4), "float32"), w: T.Buffer((4,), "float32"), b: T.Buffer((ROWS, 4), "float32")):
 T.func_attr({${attributes}})
${statements}`;
const scaling = (weight: string) => ` for i, j in T.grid(ROWS, 4):
  with T.sblock("b"):
   vi, vj = T.axis.remap("SS", [i, j])
   b[vi, vj] = a[vi, vj] * ${weight}`;
const callsKernel: RelaxLayer = {
  weights: 'w$: R.Tensor((4,), "float32")',
  body: "y$ = R.call_tir(Module.k$, (x$, w$), out_sinfo=TENSOR)",
  functionHeader: ONE_INPUT,
};

const image = 'R.Tensor((ROWS, 1, 2, 2), "float32")';
const normalized: RelaxLayer = {
  tensor: image,
  body: `c$ = R.nn.conv2d(x$, R.const([[[[2.0]]]]))
n$ = R.nn.batch_norm(c$, R.const([1.5]), R.const([0.5]), R.const([2.5]), R.const([3.5]), axis=1, training=False)
y$ = n$[0]`,
};

const PATTERNS = `product = is_op("relax.matmul")(wildcard(), wildcard())
FuseOpsByPattern([("npu.dense", is_op("relax.tanh")(product))])`;
const TO_ALLOCATIONS = "ToNonDataflow; RemovePurityChecking; CallTIRRewrite; StaticPlanBlockMemory";
// With its contexts, as in TVM, the check of each field would quote the whole tuple's type.
const TO_MACHINE = `LowerAllocTensor; KillAfterLastUse; LowerRuntimeBuiltin; ComputePrimValue
VMShapeLower(emit_err_ctx=False)`;

const withQuadraticText = (given: Workload) => ({ ...given, hasQuadraticText: true });

export const workloads: Record<string, Workload> = {
  fusion: relax(
    dense,
    "LegalizeOps; AnnotateTIROpPattern; FuseOps; FuseTIR; AttachGlobalSymbol; PrintIR",
  ),
  "one group": relax({ body: "a$ = R.exp(x$)\ny$ = R.add(a$, x$)" }, 'get_pipeline("zero")'),
  memory: relax(
    { body: "a$ = R.exp(x$)\nb$ = R.reshape(R.flatten(a$), (ROWS, 4))\ny$ = R.add(b$, x$)" },
    `LegalizeOps; RewriteDataflowReshape; ${TO_ALLOCATIONS}; ${TO_MACHINE}`,
  ),
  "CUDA graphs": relax(
    { body: "y$ = R.exp(R.tanh(R.sqrt(R.sin(x$))))" },
    `LegalizeOps; ${TO_ALLOCATIONS}
with PassContext(config={"relax.backend.use_cuda_graph": True}):
    RewriteCUDAGraph()`,
  ),
  "in place": relax(
    { body: "a$ = R.multiply(x$, x$)\ny$ = R.add(a$, x$)" },
    "DataflowUseInplaceCalls",
  ),
  "symbolic sizes": relax(sized, `LegalizeOps; ${TO_ALLOCATIONS}; ${TO_MACHINE}`),
  "sizes of their own": relax(
    {
      weights: 'w$: R.Tensor(("n$",), "float32")',
      body: "y$ = R.add(x$, R.sum(R.exp(w$)))",
    },
    `LegalizeOps; ${TO_ALLOCATIONS}`,
  ),
  "casts and branches": relax(
    sized,
    (_, count) => `CanonicalizeBindings; BindSymbolicVars({${listed(count, '"n$": 2')}})`,
  ),
  cleaning: relax(
    {
      body: `a$ = R.exp(x$)
b$ = R.exp(x$)
unused$ = R.sin(x$)
pair$ = (a$, b$)
k$ = R.add(R.const(1.0), R.const($.0))
y$ = R.add(R.multiply(pair$[0], b$), k$)`,
      isOutsideDataflow: true,
    },
    `Normalize; ConvertToDataflow; EliminateCommonSubexpr; CanonicalizeBindings
TopologicalSort("depth-first", "from-outputs"); TopologicalSort("breadth-first")
DeadCodeElimination; FoldConstant`,
  ),
  calls: relax(
    {
      helpers: `@R.function(private=True)
def h$(pair: R.Tuple(TENSOR, TENSOR)):
 a = R.exp(pair[0])
 b = R.sin(a)
 return (a, b)`,
      body: "both$ = Module.h$((x$, x$))\ny$ = both$[0]",
    },
    "ExpandTupleArguments; RemoveUnusedParameters; RemoveUnusedOutputs; InlinePrivateFunctions",
  ),
  closures: relax(
    {
      body: `@R.function
def local$(a: TENSOR) -> TENSOR:
 b = R.add(a, x$)
 return b
y$ = local$(x$)`,
      isOutsideDataflow: true,
    },
    "LambdaLift; RemovePurityChecking; LowerRuntimeBuiltin",
  ),
  "bound weights": relax(dense, (direction, count) => {
    const ones = '"w$": R.const(np.ones((4, 4), "float32"))';
    return `BindParams("main", {${listed(direction === "functions" ? 1 : count, ones)}})`;
  }),
  "new types": relax(
    { weights: "w$: R.Tensor(ndim=2, dtype='float32')", body: "y$ = R.matmul(x$, w$)" },
    (_, count) => `UpdateParamStructInfo({${listed(count, `"w$": ${SQUARE}`)}})`,
  ),
  "lifted weights": relax(dense, "LiftTransformParams; ToNonDataflow; LazyTransformParams"),
  "bundled weights": withQuadraticText(relax(dense, "BundleModelParams; LiftTransformParams")),
  "lazy weights": relax(dense, "LazyGetInput; LazySetOutput"),
  kernels: relax(
    { ...callsKernel, helpers: kernel("", scaling("w[vj]")) },
    "AttachAttrLayoutFreeBuffers",
  ),
  "kernels' names": relax(
    {
      ...callsKernel,
      helpers: kernel('"global_symbol": "scale$"', scaling("w[vj]")).replace("private=True, ", ""),
    },
    "NormalizeGlobalVar",
  ),
  "rewritten layouts": relax(
    {
      ...callsKernel,
      helpers: kernel(
        "",
        ` tiled = T.sblock_alloc_buffer((2, 2))
 for i in range(4):
  with T.sblock("tile"):
   v = T.axis.spatial(4, i)
   T.sblock_attr({"meta_schedule.layout_rewrite_preproc": True})
   tiled[v // 2, v % 2] = w[v]
${scaling("tiled[vj // 2, vj % 2]")}`,
      ),
    },
    "SplitLayoutRewritePreproc",
  ),
  "other kernels": relax(
    {
      tensor: 'R.Tensor((8,), "float32")',
      helpers: `@T.prim_func(private=True, s_tir=True)
def k$(a: T.Buffer((8,), "float32"), b: T.Buffer((8,), "float32")):
 T.func_attr({"operator_name": "shift"})
 b[0] = a[0] + T.float32($)`,
      body: "y$ = R.call_tir(Module.k$, (x$,), out_sinfo=TENSOR)",
    },
    `@T.prim_func(private=True, s_tir=True)
def tiled(a: T.Buffer((2, 4), "float32"), b: T.Buffer((2, 4), "float32")):
    b[0, 0] = a[0, 0]
AlterOpImpl({"shift": tiled}, {"shift": [lambda i: (i // 4, i % 4), lambda i: (i // 4, i % 4)]}, {}, {})`,
  ),
  "general kernels": relax(
    {
      helpers: `@T.prim_func(private=True, s_tir=True)
def k$(var_a: T.handle, var_b: T.handle):
 n = T.int64()
 a = T.match_buffer(var_a, (n, 4), "float32")
 b = T.match_buffer(var_b, (n, 4), "float32")
 b[0, 0] = a[0, 0]`,
      body: "y$ = R.call_tir(Module.k$, (x$,), out_sinfo=TENSOR)",
    },
    "SpecializePrimFuncBasedOnCallSite",
  ),
  inference: relax(
    normalized,
    'ConvertLayout({"relax.nn.conv2d": ["NHWC", "OHWI"]}); DecomposeOpsForInference',
  ),
  training: relax(normalized, "DecomposeOpsForTraining"),
  "folded norms": relax(normalized, "FoldBatchnormToConv2D"),
  precision: relax(dense, "ToMixedPrecision; FastMathTransform"),
  gradient: relax(
    {
      ...dense,
      // As in TVM, the gradient of each read of a tuple would be a tuple as wide.
      takesInputsApart: true,
      ending: (direction) => (direction === "tuple" ? "R.sum(R.concat(RESULT))" : "R.sum(RESULT)"),
    },
    'Gradient("main")',
  ),
  offloading: relax(dense, `${PATTERNS}\nMergeCompositeFunctions; RunCodegen`),
  workspaces: relax(
    {
      helpers: `@R.function
def region$(a: TENSOR):
 R.func_attr({"Codegen": "npu", "WorkspaceSize": 64})
 @R.function
 def routine(b: TENSOR):
  R.func_attr({"Composite": "npu.exp", "WorkspaceSize": 64})
  c = R.exp(b)
  return c
 d = routine(a)
 return d`,
      body: "y$ = Module.region$(x$)",
    },
    "AllocateWorkspace",
  ),
  "low rank": relax(
    {
      weights: `w$: ${SQUARE}, down$: R.Tensor((4, 1), "float32"), up$: R.Tensor((1, 4), "float32")`,
      body: "y$ = R.matmul(x$, R.add(w$, R.matmul(down$, up$)))",
    },
    "ExpandMatmulOfSum; AdjustMatmulOrder",
  ),
  "parallel products": relax(
    {
      weights: `q$: ${SQUARE}, k$: ${SQUARE}`,
      body: "y$ = R.add(R.matmul(x$, R.permute_dims(q$)), R.matmul(x$, R.permute_dims(k$)))",
    },
    "CombineParallelMatmul; ReorderPermuteDimsAfterConcat; FuseTransposeMatmul",
  ),
  // Only a function with several layers has a fan, and it becomes one wide concat and split.
  "one fan of products": withQuadraticText(
    workload(
      (direction, count) =>
        relaxModule(
          {
            weights: `w$: ${SQUARE}`,
            body: `y$ = R.tanh(R.matmul(${direction === "functions" ? "x$" : "x0"}, w$))`,
          },
          direction,
          count,
        ),
      "CombineParallelMatmul; LegalizeOps; AnnotateTIROpPattern; FuseOps; FuseTIR",
    ),
  ),
  "taken columns": relax(
    {
      weights: 'w$: R.Tensor((4, 8), "float32"), picks$: R.Tensor((4,), "int64")',
      body: "y$ = R.matmul(x$, R.take(w$, picks$, axis=1))",
    },
    "ReorderTakeAfterMatmul",
  ),
  "undone steps": relax(
    {
      body: `a$ = R.layout_transform(x$, lambda i, j: (j, i))
b$ = R.layout_transform(a$, lambda j, i: (i, j))
y$ = R.exp(R.reshape(R.reshape(b$, (4, ROWS)), (ROWS, 4)))`,
    },
    "OptimizeLayoutTransform; RemoveRedundantReshape",
  ),
  devices: relax(
    {
      classHeader: 'I.module_global_infos({"vdevice": [I.vdevice("llvm"), I.vdevice("cuda", 0)]})',
      body: "y$ = R.exp(R.hint_on_device(x$, R.cuda()))",
    },
    'RealizeVDevice; UpdateVDevice(tvm.ir.VDevice("metal", 0), 1)',
  ),
  "some functions": relax(dense, 'ApplyPassToFunction(ToNonDataflow(), "main|f.*[02468]$")'),
  "a rewriter": relax(
    { body: "y$ = R.exp(R.add(x$, x$))" },
    `@R.rewriter
class Doubling:
    @R.function
    def pattern(a: R.Tensor):
        return R.add(a, a)
    @R.function
    def replacement(a: R.Tensor):
        return R.multiply(a, R.const(2.0))
Doubling`,
  ),
  "Relay outlining": relay(
    { body: 'let %y$ = (fn (%a$: TENSOR, Compiler="npu") { add(%a$, $f) })(%x$);' },
    "OutlineCompilerFunctions; MarkCompilerFunctionsAsExtern",
  ),
  "Relay symbols": relay(
    {
      body: `let %g$ = fn (%a$: TENSOR, Compiler="npu", global_symbol="npu$") { exp(%a$) };
let %y$ = %g$(%x$);`,
    },
    "OutlineCompilerFunctionsWithExistingGlobalSymbols",
  ),
  "Relay inlining": relay(
    {
      helpers: 'def @npu$(%a: Tensor[(?, 4), float32], Compiler="npu") -> float32 { sum(exp(%a)) }',
      body: "let %y$ = add(%x$, @npu$(%x$));",
    },
    (_, count) => `InlineCompilerFunctionsBoundTo([${listed(count, '"npu$"')}]); InferType`,
  ),
};
