import type { Input } from "../core/service.ts";

/** FuseOps, whose change fits one screen and fills both panes. */
export const OPENING_STEP = 3;

export const example: Input = {
  module: `@I.ir_module
class Module:
    @R.function
    def main(x: R.Tensor((8, 64), "float32"),
             w: R.Tensor((64, 16), "float32"),
             b: R.Tensor((16,), "float32")):
        with R.dataflow():
            product = R.matmul(x, w)
            biased = R.add(product, b)
            unused = R.multiply(biased, biased)
            y = R.nn.relu(biased)
            R.output(y)
        return y
`,
  passes: `DeadCodeElimination()
LegalizeOps()
AnnotateTIROpPattern()
FuseOps()
FuseTIR()
`,
};
