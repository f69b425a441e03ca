import { readFile } from "node:fs/promises";
import { expect, test } from "vitest";
import { loadCore } from "../../wasm/src/index.ts";
import { smallModule } from "./modules.ts";

const core = await loadCore();

test("lists the passes with their arguments", () => {
  expect(core.passes.find((pass) => pass.name === "FuseOps")).toMatchObject({
    group: "Fusion",
    arguments: [{ name: "fuse_opt_level", type: "int", default: "-1" }],
  });
});

test("lists the operators with their signatures", () => {
  expect(core.operators.find(({ name }) => name === "nn.softmax")?.signature).toBe(
    "(data, axis=-1)",
  );
  expect(core.operators.filter(({ summary }) => summary === "")).toEqual([]);
});

test("prints the module after any step, and by default after the last", () => {
  const run = core.run(smallModule, "DeadCodeElimination()\nDeadCodeElimination()");
  expect(run.steps.map((step) => step.status)).toEqual(["changed", "unchanged"]);
  expect(run.print(0).text).toContain("unused");
  expect(run.print(1).text).not.toContain("unused");
  expect(run.print()).toEqual({ text: run.print(2).text, spans: [] });
  expect(() => run.print(3)).toThrow("this run has states 0 to 2");
  run.dispose();
  run.dispose();
  expect(() => run.print()).toThrow("disposed");
});

test("gives a printed binding's origin in the source", () => {
  const run = core.run(smallModule, "DeadCodeElimination()");
  const { text, spans } = run.print(1, { origins: true });
  const span = spans.find(({ from, to }) => text.slice(from, to).includes("R.multiply"));
  const origins = span?.origins.map(({ from, to }) => smallModule.slice(from, to));
  expect(origins).toEqual([expect.stringContaining("R.multiply(total, again)")]);
  run.dispose();
});

test("locates bad input in UTF-16 positions, and does not throw", () => {
  const source = `# 𝒳 é\n${smallModule.replace("relu(x)", "relu(missing)")}`;
  const run = core.run(source, "");
  const [error] = run.diagnostics;
  expect(run.ok).toBe(false);
  expect(error).toMatchObject({ severity: "error", source: "module", line: 9 });
  expect(source.slice(error.from, error.to)).toBe("missing");
  expect(() => run.print()).toThrow("could not be read");
  run.dispose();
});

test("checks that each step keeps the values", () => {
  const module = `@R.function
def main(x: R.Tensor(("n",), "int32")):
    return R.add(x, x)
`;
  const run = core.run(module, "LegalizeOps()");
  const check = run.check({ sizes: { n: 2 }, values: { x: [3, 4] } });
  expect(check).toMatchObject({ diagnostics: [], stepsCompared: 1, firstDifference: null });
  expect(check.states[1]).toMatchObject({ verdict: "same", reason: "" });
  expect(check.states[1]?.outputs).toContain("[6, 8]");
  expect(run.check({ sizes: { m: 2 } }).diagnostics[0]?.message).toContain("size named m");
  expect(() => run.check({ seed: -1 })).toThrow(RangeError);
  run.dispose();
});

test("loads from bytes", async () => {
  const wasm = await readFile(new URL("../../build/wasm/relax-core.wasm", import.meta.url));
  expect((await loadCore({ wasm })).passes).toEqual(core.passes);
});
