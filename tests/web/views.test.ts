// The graph and the reducer, through the JavaScript API.

import { expect, test } from "vitest";
import { loadCore } from "../../wasm/src/index.ts";

const core = await loadCore();
const module = `@R.function
def main(x: R.Tensor((8,), "float32")):
    return R.abs(R.exp(R.tanh(x)))
`;

test("the graph of a function that the module lacks is empty, and not another's", () => {
  const run = core.run(module, "");
  expect(run.graph().function).toBe("main");
  expect(run.graph(0, "absent")).toMatchObject({ function: "", functions: ["main"], nodes: [] });
  run.dispose();
});

test("reduces the values that a program's own pass changes", () => {
  const Mistake = { modulePass: (text: string) => text.replace("R.exp", "R.cos") };
  const run = core.run(module, "Normalize()\nMistake()\n", { define: { Mistake } });
  expect(run.reduce({ keep: "values" })).toMatchObject({ pipeline: "Mistake()\n", bindings: 1 });
  expect(() => run.reduce({ keep: "values", check: { sizes: { n: 2 } } })).toThrow("size named n");
  run.dispose();
});

test("a graph has up to 200,000 nodes", () => {
  // Each call draws the thousand operators of its function. The input and the result are nodes too.
  const withNodes = (count: number) => `@I.ir_module
class Module:
  @R.function(private=True)
  def fused(x: R.Tensor((8,), "float32")):
    R.func_attr({"Primitive": True})
${"    x = R.exp(x)\n".repeat(1000)}    return x
  @R.function
  def main(x: R.Tensor((8,), "float32")):
${"    x = Module.fused(x)\n".repeat(199)}${"    x = R.exp(x)\n".repeat(count - 199_002)}    return x
`;
  const under = core.run(withNodes(200_000), "");
  expect(under.graph().nodes.length).toBe(200_000);
  under.dispose();
  const over = core.run(withNodes(200_001), "");
  expect(() => over.graph()).toThrow("limit of 200000 nodes");
  over.dispose();
});
