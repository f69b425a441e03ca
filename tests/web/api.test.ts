import { readFile } from "node:fs/promises";
import { setImmediate } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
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

test("loads from a URL and from bytes", async () => {
  const url = new URL("../../build/wasm/relax-core.wasm", import.meta.url);
  for (const wasm of [url, await readFile(url)]) {
    expect((await loadCore({ wasm })).passes).toEqual(core.passes);
  }
});

test("needs no pipeline, and names an argument of the wrong type", () => {
  const run = core.run(smallModule);
  expect(run).toMatchObject({ ok: true, steps: [] });
  expect(() => core.run(undefined as never)).toThrow("moduleText must be a string");
  expect(() => core.run(smallModule, ["FuseOps"] as never)).toThrow("pipelineText must be");
  expect(() => run.print({ showMeta: true } as never)).toThrow('no state {"showMeta":true}');
  expect(() => run.print(0, { dialect: 0.27 as never })).toThrow('0.27; there are "0.22"');
  run.dispose();
});

test("keeps a run whole while it is reduced", () => {
  const run = core.run(smallModule);
  const condition = { keep: "text", text: "relu" } as const;
  expect(() => run.reduce(condition, () => run.dispose())).toThrow("being reduced");
  expect(() => run.reduce(condition, () => run.reduce(condition))).toThrow("its own core");
  expect(run.reduce(condition).module).toContain("relu");
  run.dispose();
});

/** The core holds a run's callbacks until it frees the run. */
function forgetRun(): WeakRef<object> {
  const modulePass = (text: string) => text;
  core.run(smallModule, "Same", { define: { Same: { modulePass } } });
  return new WeakRef(modulePass);
}

test("frees a forgotten run, but not one of which a method is kept", async () => {
  setFlagsFromString("--expose-gc");
  const collectGarbage = runInNewContext("gc");
  const { print, dispose } = core.run(smallModule);
  const callback = forgetRun();
  for (let round = 0; round < 50 && callback.deref(); round++) {
    await setImmediate();
    collectGarbage();
  }
  expect(callback.deref()).toBeUndefined();
  expect(print().text).toContain("relu");
  dispose();
});

test("gives the structure of both texts in UTF-16 positions", () => {
  const passes = '# 😀\nwith PassContext(opt_level=3):\n    PrintIR("é")\n# FuseOps(2)\n';
  const [block, off] = core.listPipeline(passes).listing?.entries ?? [];
  const print = block.body?.entries[0];
  expect(passes.slice(print?.from, print?.to)).toBe('PrintIR("é")');
  expect(off).toMatchObject({ isEnabled: false, call: { arguments: [{ code: "2" }] } });
  expect(core.listPipeline("A(\nB()").error).toMatchObject({ source: "passes", line: 1 });

  const module = `# 😀\n${smallModule}`;
  const { steps, groups } = core.run(module, passes);
  expect(steps).toMatchObject([{ call: { from: print?.from }, group: 0, context: 0 }]);
  expect(groups[0].arguments).toEqual([{ name: "opt_level", value: "3" }]);

  const { functions, types, labels, mentions } = core.outline(module, { mentions: true });
  expect(module.slice(functions[0].from, functions[0].to)).toMatch(/^@R.function.*return out$/s);
  expect(module.slice(types[1], types[2])).toBe('R.Tensor((2, 3), "float32")');
  expect(labels[types[3]]).toBe("f32[2,3]");
  expect(mentions.at(-1)).toBe(module.indexOf("out = "));
});
