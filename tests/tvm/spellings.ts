// Ways of writing a module or a pipeline that Python would not take as they stand.

import type { Input } from "../../wasm/src/link/workspace.ts";
import { markupModule, script, smallModule } from "../web/modules.ts";

const loneFunction = `from tvm.script import tir as T

@R.function
def main(x: R.Tensor(("n", 4), "float32")):
    y = R.nn.relu(x)
    return y
`;

const loss = `@R.function
def main(x: R.Tensor((4,), "float32"), w: R.Tensor((4,), "float32")):
    with R.dataflow():
        y = R.sum(R.multiply(x, w))
        R.output(y)
    return y
`;

const withoutMetadata = `@R.function
def main(x: R.Tensor((2, 4), "float32")):
    with R.dataflow():
        y: R.Tensor((2, 3), "float32") = R.matmul(x, metadata["relax.expr.Constant"][0])
        z = R.add(y, R.const([1, 2, 3], "float32"))
        R.output(z)
    return z
`;

const typeParameters = `@I.ir_module
class Module:
    @R.function
    def main[n, print](x: R.Tensor((n, print), dtype="float32")) -> R.Tensor((n, print), dtype="float32"):
        y = R.add(x, R.const([[1.0]], "float32"))
        return y
`;

/** Calls a PrimFunc with this statement on a constant. */
const folding = (statement: string) => `@I.ir_module
class Module:
    @T.prim_func(private=True, s_tir=True)
    def f(a: T.Buffer((2,), "int32"), b: T.Buffer((2,), "int32")):
        b[1] = a[1]
        ${statement.replaceAll("\n", "\n        ")}

    @R.function
    def main():
        y = R.call_tir(Module.f, (R.const([1, 2], "int32"),), R.Tensor((2,), "int32"))
        return y
`;

/** A script with a pass of its own, in which `statement` stands. */
export const ownPass = (statement: string) =>
  script(`OP = "relax.add"

@relax.expr_functor.mutator
class Swapper(relax.PyExprMutator):
    def visit_call_(self, call):
        ${statement}
        call = self.visit_expr_post_order(call)
        return relax.op.add(call.args[1], call.args[0]) if call.op.name == OP else call

@tvm.transform.module_pass(opt_level=0, name="Swap")
def swap(module, context):
    swapper = Swapper(module)
    swapper.builder_.update_func(module.get_global_var("main"), swapper.visit_expr(module["main"]))
    return swapper.builder_.get()

mod = relax.transform.DeadCodeElimination()(swap(Model))`);

export const spellings: Record<string, Input> = {
  "bare-names": {
    module: smallModule,
    passes: "DeadCodeElimination, transform.LegalizeOps; [AnnotateTIROpPattern, FuseOps(2)] # fuse",
  },
  "contexts-and-variables": {
    module: smallModule,
    passes: `mod = Sequential([EliminateCommonSubexpr, tvm.relax.transform.CanonicalizeBindings()])
lower = [LegalizeOps, AnnotateTIROpPattern]
with PassContext(opt_level=3, disabled_pass=["CanonicalizeBindings"]):
    mod, DeadCodeElimination
    lower
with tvm.transform.PassContext(config={"relax.FuseOps.max_depth": 2}): FuseOps, FuseTIR
`,
  },
  "lone-function": {
    module: loneFunction,
    passes: 'UpdateParamStructInfo(sinfo_func={"x": R.Tensor(("m", 8), "float32")})',
  },
  "variables-by-name": {
    module: loss,
    passes: 'Gradient("main", ["x"]); Sequential([Gradient("main_adjoint", "w", target_index=0)])',
  },
  markup: { module: markupModule, passes: "# Normalize()" },
  indented: { module: smallModule, passes: "    LegalizeOps()\n    AnnotateTIROpPattern()\n" },
  "zero-pipeline": { module: smallModule, passes: "relax.pipeline.zero_pipeline()" },
  "default-build": { module: smallModule, passes: 'get_pipeline("default_build")' },
  "nd-array": {
    module: smallModule,
    passes: 'BindParams("main", {"y": tvm.nd.array(np.ones((2, 3), "float32"))}), FoldConstant',
  },
  "without-metadata": { module: withoutMetadata, passes: "zero_pipeline()" },
  "type-parameters": { module: typeParameters, passes: "LegalizeOps()" },
  "whole-script": { module: script("mod = relax.transform.LegalizeOps()(Model)"), passes: "" },
  "all-switched-off": {
    module: smallModule,
    passes: 'with PassContext(disabled_pass=["FuseOps"]):\n    Sequential([FuseOps])\nNormalize',
  },
  patterns: {
    module: smallModule,
    passes: `a = wildcard().has_dtype("float32").has_shape([2, 3])
b = is_var("y").has_struct_info(R.Tensor(("n", 3), "float32")) & ~is_const()
unused = is_tuple([a, is_expr(R.const(1.0))], unordered=True)[0] | is_call_tir("f") | is_call_packed("g")
FuseOpsByPattern([("npu.no", unused), ("npu.sum", a + b, {"a": a}),
                  FusionPattern("npu.mm", *make_matmul_pattern(with_bias=True)),
                  ("npu.conv", is_op("relax.nn.conv2d")(a, varg_default_wildcard=True).has_attr({"groups": 1}))])`,
  },
  "extra-parameters": {
    module: `@R.function
def main_transform_params(params: R.Tuple(R.Tensor((2, 4), "float32"))):
    w = R.exp(params[0])
    return (w,)
`,
    passes:
      'LazyTransformParams(extra_get_item_params={"loader": R.Object}, extra_set_item_params=["saver"])',
  },
  "rewriter-with-a-helper": {
    module: smallModule,
    passes: `@R.rewriter
class Module:
    @R.function
    def pattern(a: R.Tensor((2, 3), "float32")):
        return R.nn.relu(a)

    @R.function
    def replacement(a: R.Tensor((2, 3), "float32")):
        return Module.helper(a)

    @R.function(private=True)
    def helper(a: R.Tensor((2, 3), "float32")) -> R.Tensor((2, 3), "float32"):
        return R.maximum(a, R.const([0, 0, 0], "float32"))
Module`,
  },
  "random-array": {
    module: smallModule,
    passes: 'BindParams("main", {"x": np.random.rand(2, 3).astype("float32")})',
  },
  "own-pass": { module: ownPass("pass"), passes: "" },
  "own-callback": {
    module: `${loneFunction}
def widen(param):
    return relax.TensorStructInfo((2, 8), "float32")
`,
    passes: "UpdateParamStructInfo(widen)",
  },
  "edit-without-a-pass": {
    module: script(
      'mod = relax.transform.Normalize()(relax.transform.Normalize()(Model).with_attr("a", 1))',
    ),
    passes: "",
  },
  "own-prim-func": { module: folding("b[0] = a[0]"), passes: "FoldConstant()" },
};

const breakOut = JSON.stringify(`x"'''\\'''""")\r\nprint("RAN")#\u2028\nprint("RAN")\\`);

/** Work that the playground takes, and of which Python would run a part that prints RAN. */
export const strangers: Record<string, Input> = {
  "code-around-the-module": { module: script('print("RAN")'), passes: "Normalize()" },
  "own-pass-with-a-branch-that-never-ran": {
    module: ownPass('if call is None: __import__("os").system("echo RAN")'),
    passes: "",
  },
  "code-that-we-never-evaluate": {
    module: smallModule,
    passes: `late = lambda: open("/dev/stdout", "w").write("RAN")
FuseOps(2 if True else print("RAN"))
FuseOpsByPattern([("npu.any", is_op("relax.exp")(wildcard()))] if True else late())
RunCodegen({"npu": {"option": late}})`,
  },
  "strings-that-would-end": {
    module: typeParameters.replace(
      "        y =",
      `        R.func_attr({"a": ${breakOut}, ${breakOut}: 1})\n$&`,
    ),
    passes: `with PassContext(disabled_pass=[${breakOut}, "FuseOps"]):
    PrintIR(${breakOut}), Sequential([FuseOps, Gradient(${breakOut})])`,
  },
  "note-that-names-an-encoding": {
    module: smallModule,
    passes: 'Gradient("coding: utf-7 +AAo-print(+ACI-RAN+ACI-) #")',
  },
  "call-of-c": {
    module: folding('b[0] = T.call_extern("int32", "puts", "RAN")'),
    passes: "FoldConstant()",
  },
  "call-of-c-that-we-do-not-reach": {
    module: folding('if b[0] != 0:\n    b[0] = T.call_extern("int32", "puts", "RAN")'),
    passes: "FoldConstant()",
  },
};
