/** `unused` is dead, and `again` repeats `total`. */
export const smallModule = `@I.ir_module
class Module:
    @R.function
    def main(x: R.Tensor((2, 3), "float32"), y: R.Tensor((2, 3), "float32")):
        with R.dataflow():
            total = R.add(x, y)
            again = R.add(x, y)
            unused = R.nn.relu(x)
            out = R.multiply(total, again)
            R.output(out)
        return out
`;

/** Binds `v1` to `v<length>`, each from the one before. */
export function chainModule(length: number): string {
  const bindings = Array.from({ length }, (_, i) => `        v${i + 1} = R.add(v${i}, v0)\n`);
  return `@I.ir_module
class Module:
    @R.function
    def main(v0: R.Tensor((2, 3), "float32")):
${bindings.join("")}        return v${length}
`;
}

/** What would break out of a page, a code fence, a shell word or a here-document. */
export const markup =
  // biome-ignore lint/suspicious/noTemplateCurlyInString: it must stay text in a template too
  "</script><!--<script><img id=injected src=x> ``` `echo x` $(echo x) ${x} $& 'a' \"b\" \\ é😀";

export const markupModule = `# ${markup}
${smallModule}"""
MODULE
\`\`\`\`
"""
`;

/** A bug report's script: two modules, of which `lines` transform the second. */
export const script = (lines: string) => `import tvm
from tvm import relax
from tvm.script import ir as I, relax as R

${chainModule(1).replace("Module", "Other")}
${smallModule.replace("Module", "Model")}
${lines}
`;

export const residualBlock = `@I.ir_module
class Module:
    @R.function
    def main(x: R.Tensor((1, 4, 8, 8), "float32"), w1: R.Tensor((4, 4, 3, 3), "float32"), w2: R.Tensor((4, 4, 3, 3), "float32")):
        with R.dataflow():
            conv1 = R.nn.conv2d(x, w1, padding=[1, 1])
            act1 = R.nn.relu(conv1)
            conv2 = R.nn.conv2d(act1, w2, padding=[1, 1])
            total = R.add(conv2, x)
            out = R.nn.relu(total)
            R.output(out)
        return out
`;
