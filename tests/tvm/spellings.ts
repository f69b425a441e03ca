// Ways of writing a module or a pipeline that Python would not take as they stand.

import type { Input } from "../../web/src/core/service.ts";
import { markupModule, smallModule } from "../web/modules.ts";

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
};
