import { expect, test } from "vitest";
import { type Definition, loadCore, type PatternMatch } from "../../wasm/src/index.ts";

const core = await loadCore();

const model = `@I.ir_module
class Module:
    @R.function
    def main(x: R.Tensor((2, 4), "float32"), w: R.Tensor((4, 4), "float32")):
        with R.dataflow():
            a = R.matmul(x, w)
            b = R.exp(a)
            R.output(b)
        c = R.exp(b)
        return c

    @R.function(private=True)
    def unused(x: R.Tensor((2, 4), "float32")):
        return R.exp(x)
`;

function run(pipeline: string, define: Record<string, Definition>, module = model) {
  const result = core.run(module, pipeline, { define });
  expect(result.diagnostics).toEqual([]);
  const { text, spans } = result.print(undefined, { origins: true });
  result.dispose();
  return { steps: result.steps, text, spans };
}

const count = (text: string, piece: string) => text.split(piece).length - 1;
const toTanh = (text: string) => text.replaceAll("R.exp", "R.tanh");

test("a pass gets the module, each function or each dataflow block", () => {
  const seen: string[] = [];
  const noting = (text: string) => {
    seen.push(text.split("\n")[0]);
    return toTanh(text);
  };
  const tanhs = (Mine: Definition) => count(run("Mine()", { Mine }).text, "R.tanh");
  expect(tanhs({ modulePass: toTanh })).toBe(3);
  expect(tanhs({ functionPass: noting })).toBe(3);
  expect(tanhs({ dataflowBlockPass: noting })).toBe(1);
  expect(seen).toEqual(["@R.function(private=True)", "@R.function", "with R.dataflow():"]);
});

test("a changed binding keeps its origin", () => {
  const { text, spans } = run("Mine()", { Mine: { modulePass: toTanh } });
  const [origin] = spans.find(({ from }) => text.startsWith("b:", from))?.origins ?? [];
  expect(model.slice(origin.from, origin.to)).toBe("b = R.exp(a)");
});

test("a Sequential honours a pass's level and what it requires", () => {
  const Mine = { modulePass: toTanh, optLevel: 3, required: ["DeadCodeElimination"] };
  const statuses = (pipeline: string) =>
    run(pipeline, { Mine }).steps.map((step) => `${step.name} ${step.status}`);
  expect(statuses("Sequential([Mine()])")).toEqual(["Mine skipped"]);
  expect(statuses("with PassContext(opt_level=3):\n  Sequential([Mine()])")).toEqual([
    "DeadCodeElimination changed",
    "Mine changed",
  ]);
});

test.for([
  ["throws", () => JSON.parse("{"), "SyntaxError"],
  ["returns nothing", () => undefined, "must return a string"],
  ["returns bad text", (text: string) => text.replace("R.exp", "R.epx"), "R.epx("],
] as const)("a pass that %s fails its step, and the core goes on", ([, modulePass, message]) => {
  const { steps, text } = run("Mine()", { Mine: { modulePass } as Definition });
  expect(steps[0].status).toBe("failed");
  expect(steps[0].diagnostics[0]).toMatchObject({
    source: "passes",
    message: expect.stringContaining(message),
  });
  expect(text).toContain("R.exp");
});

test("a definition of no known kind is refused", () => {
  expect(() => core.run(model, "", { define: { Mine: {} as Definition } })).toThrow("modulePass");
});

test("parameter types come from a callback", () => {
  const { text } = run("UpdateParamStructInfo(taller)", {
    taller: {
      paramType: ({ name, shape }) =>
        name === "x" ? `R.Tensor((8, ${shape?.[1]}), "float32")` : null,
    },
  });
  expect(text).toContain('c: R.Tensor((8, 4), dtype="float32")');
});

test("an operator is lowered to the callback's kernel", () => {
  const lowering = ({ shape }: { shape?: (number | string)[] }) => `@T.prim_func(s_tir=True)
def rough_exp(A: T.Buffer((${shape}), "float32"), B: T.Buffer((${shape}), "float32")):
    for i, j in T.grid(${shape}):
        B[i, j] = A[i, j] + T.float32(1)`;
  const { text } = run('LegalizeOps({"relax.exp": rough})', { rough: { lowering } });
  expect([count(text, "def rough_exp"), count(text, "R.call_tir(cls.rough_exp")]).toEqual([1, 3]);
});

test("a check sees the match, and a back end its region", () => {
  const matches: PatternMatch[] = [];
  const pipeline = `weight = wildcard()
product = is_op("relax.matmul")(wildcard(), weight)
FuseOpsByPattern([FusionPattern("npu.matmul", product, {"weight": weight}, fits, tiling)], annotate_codegen=True)
RunCodegen()`;
  const define = (accepts: boolean): Record<string, Definition> => ({
    fits: { patternCheck: (match) => matches.push(match) > 0 && accepts },
    tiling: { patternAttrs: () => ({ tile: "2x2" }) },
    "relax.ext.npu": { backend: ({ text }) => `tiles: ${count(text, "2x2")}` },
  });
  expect(run(pipeline, define(true)).steps[1].printed).toContain("tiles: 1");
  expect(matches[0]).toMatchObject({
    matched: { operator: "relax.matmul", shape: [2, 4] },
    annotated: { weight: { name: "w", isConstant: false } },
    bindings: [{ name: "a" }],
    users: { a: ["b"], w: ["a"] },
  });
  expect(run(pipeline, define(false)).steps[0].status).toBe("unchanged");
});

test("a check decides whether parallel products are joined", () => {
  const parallel = model.replace("b = R.exp(a)", "b = R.add(a, R.matmul(x, R.exp(w)))");
  const products = (least: number) =>
    count(
      run(
        "CombineParallelMatmul(enough)",
        { enough: { combineCheck: ({ weights }) => weights.length >= least } },
        parallel,
      ).text,
      "R.matmul",
    );
  expect([products(2), products(3)]).toEqual([1, 2]);
});

test("a Relay function gets its name from the cache", () => {
  const relay = `def @main(%x: Tensor[(2), float32]) {
  %0 = fn (%y: Tensor[(2), float32], Compiler="npu") { exp(%y) };
  %0(%x)
}`;
  const functionName = (text: string) => (text.includes("exp(") ? "npu_exp" : "other");
  expect(run("OutlineCompilerFunctions(names)", { names: { functionName } }, relay).text).toContain(
    "@npu_exp(%x)",
  );
});

test("a run gives its graph and figures, and reduces", () => {
  const result = core.run(model, "DeadCodeElimination()\nLegalizeOps()");
  expect(result.graph(0).nodes.map(({ label }) => label)).toEqual([
    "x",
    "w",
    "matmul",
    "exp",
    "exp",
    "return",
  ]);
  expect(result.figures()).toMatchObject({ calls: 3, kernels: 2, intermediateBytes: 64 });
  expect(result.reduce({ keep: "text", text: "T.exp" })).toMatchObject({
    bindings: 1,
    pipeline: "LegalizeOps()",
  });
  expect(result.reduce({ keep: "text", text: "T.exp" }, () => false).tests).toBe(1);
  expect(() => result.reduce({ keep: "error" })).toThrow("no pass fails");
  result.dispose();
});

test("a run inside a callback fails the step, and leaves the core usable", () => {
  const modulePass = (text: string) => core.run(text, "").print().text;
  const { steps } = core.run(model, "Nested()", { define: { Nested: { modulePass } } });
  expect(steps[0].diagnostics[0].message).toContain("load a second");
  expect(core.run(model, "").ok).toBe(true);
});
