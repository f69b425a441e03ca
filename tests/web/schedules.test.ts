// Offers, traces, orders of visits and copied scripts, through the API and the worker's service.

import { describe, expect, test } from "vitest";
import { DIALECTS, type Dialect, loadCore, type Run } from "../../wasm/src/index.ts";
import { CoreService } from "../../web/src/core/service.ts";
import { withOffer } from "../../web/src/pipeline/scheduling.ts";
import { asPython } from "../../web/src/share/python/script.ts";
import { denseLayer, matmulRelu } from "./modules.ts";

const core = await loadCore();
const service = new CoreService(core);
const module = matmulRelu();

const TILE = `sch = Schedule(mod)
i, j, k = sch.get_loops("C")
j_0, j_1 = sch.split(j, [None, 4])
sch.reorder(j_0, i)
`;
const RULES = `LegalizeOps()
with Target("cuda"):
    dl.ApplyDefaultSchedule(dl.gpu.Matmul(), dl.gpu.Fallback())
`;

function linesOf(run: Run, state: number, name: string, dialect = run.dialect): string[] {
  const { text } = run.print(state, { dialect });
  const own = core.outline(text).functions.find((each) => each.name === name);
  return text.slice(own?.from, own?.to).split("\n");
}

const lineWith = (lines: string[], part: string) => lines.findIndex((line) => line.includes(part));

/** The pipeline after the offer whose call starts so is taken, at the first line that has `part`. */
function taken(
  input: { module: string; passes: string },
  at: [number, string, string],
  call: string,
) {
  const [state, name, part] = at;
  const line = lineWith(linesOf(core.run(input.module, input.passes), state, name), part);
  const all = service.offers(input, { state, function: name, line, dialect: "" });
  const offer = all.subjects.flatMap(({ offers }) => offers).find((o) => o.call.startsWith(call));
  if (!offer) throw new Error(`${call} is not offered`);
  return all.slot && withOffer(all.text, all.slot, all, offer.lines);
}

describe("offers", () => {
  test.for(DIALECTS)(
    "a line stands for its loops, or for the block around it, in %s",
    (dialect) => {
      const run = core.run(module);
      const lines = linesOf(run, 0, "main", dialect);
      const at = (part: string) =>
        run
          .offers(0, "main", lineWith(lines, part), { dialect })
          .subjects.map(({ kind, name }) => `${kind} ${name}`);
      expect(at("for i, j, k")).toEqual(["loop i", "loop j", "loop k"]);
      expect(at("C[vi, vj] = T.float")).toEqual(["block C"]);
      expect(at('block("D")')).toEqual(["block D"]);
      expect(at("def main")).toEqual([]);
    },
  );

  test("one that is refused says why", () => {
    const run = core.run(module);
    const [, j, k] = run.offers(0, "main", lineWith(linesOf(run, 0, "main"), "for i")).subjects;
    expect(j?.offers[0]?.lines).toEqual([
      'i, j, k = sch.get_loops("C")',
      "j_0, j_1 = sch.split(j, [None, 4])",
    ]);
    expect(k?.offers.find(({ call }) => call === "parallel(k)")).toMatchObject({
      lines: [],
      refusal: expect.stringMatching(/reduc/),
    });
    expect(run.offers(0, "absent", 3).subjects).toEqual([]);
    expect(() => run.offers(0, "main", -1)).toThrow(RangeError);
  });

  const awkward = module
    .replaceAll(/\bk\b/g, "mod")
    .replaceAll(/\bj\b/g, "sch")
    .replaceAll(/sblock\("[CD]"\)/g, String.raw`sblock("a\")\n#")`);
  test.for([
    ["plain", module, ""],
    ["tiled", module, `${TILE}sch.blockize(j_1)\n`],
    ["awkwardly named", awkward, ""],
  ] as const)("each that applies to a %s function runs as one more step", ([, text, passes]) => {
    const run = core.run(text, passes);
    const state = run.steps.length;
    const offered = linesOf(run, state, "main").flatMap((_, line) =>
      run.offers(state, "main", line).subjects.flatMap(({ offers }) => offers),
    );
    const distinct = new Map(offered.map((offer) => [offer.lines.join("\n"), offer.primitive]));
    distinct.delete("");
    expect(distinct.size).toBeGreaterThan(25);
    for (const [lines, name] of distinct) {
      const next = core.run(text, `${passes || "sch = Schedule(mod)\n"}${lines}`);
      expect(next.steps.slice(state), lines).toMatchObject([{ name, status: "changed" }]);
      next.dispose();
    }
  });
});

describe("writing an offer into the pipeline", () => {
  test("begins a schedule at the function, right after the step", () => {
    const input = { module: denseLayer, passes: "LegalizeOps()  # first\nDeadCodeElimination()" };
    expect(taken(input, [1, "relu", "for "], "fuse")).toBe(`LegalizeOps()  # first
sch = Schedule(mod)
sch.work_on("relu")
i0, i1 = sch.get_loops("compute")
i0_i1_fused = sch.fuse(i0, i1)
DeadCodeElimination()`);
  });

  test("goes on with a schedule, whatever it is called", () => {
    const passes = TILE.replaceAll("sch", "s");
    expect(taken({ module, passes }, [1, "main", 'block("D")'], "cache_write")).toBe(
      passes.replace("s.reorder", 's.cache_write("D", 0, "local")\ns.reorder'),
    );
  });

  test("leaves alone the names that later lines use", () => {
    const passes = `sch = Schedule(mod)
i, j, k = sch.get_loops("C")
sch.unroll(k)
sch.parallel(i)
`;
    expect(taken({ module, passes }, [1, "main", "for i, j in"], "unroll")).toContain(
      'i_1, j, k = sch.get_loops("C")\nsch.unroll(i_1)\nsch.parallel(i)',
    );
  });

  test("gives later steps their function back", () => {
    const passes = `LegalizeOps()
sch = Schedule(mod)
sch.work_on("matmul")
sch.cache_write("matmul", 0, "local")
sch.cache_read("matmul", 0, "local")
`;
    const text = taken({ module: denseLayer, passes }, [2, "relu", "for "], "unroll") ?? "";
    expect(core.run(denseLayer, text).steps.map(({ status }) => status)).toEqual(
      Array(4).fill("changed"),
    );
  });

  test("follows the line that runs a list, and does not go inside it", () => {
    const passes = "both = Sequential([LegalizeOps(), DeadCodeElimination()])\nboth\n";
    const input = { module: denseLayer, passes };
    expect(taken(input, [1, "relu", "for "], "fuse")).toBeNull();
    expect(taken(input, [2, "relu", "for "], "fuse")).toContain("\nboth\nsch = Schedule(mod)\n");
  });

  test("takes over the passes of a script", () => {
    const script = `${module}\nsch = tvm.s_tir.Schedule(Module)\nsch.reverse_compute_at("D", sch.get_loops("C")[0])\n`;
    const text = taken({ module: script, passes: "" }, [1, "main", "for i"], "parallel") ?? "";
    expect(core.run(script, text).steps).toMatchObject([
      { name: "reverse_compute_at" },
      { name: "parallel", status: "changed" },
    ]);
  });
});

describe("a rule's step", () => {
  test("opens into primitives that give the same loops", () => {
    const run = core.run(denseLayer, RULES);
    expect(run.steps[1]?.rules.map((each) => each.function)).toEqual(["matmul", "relu"]);
    const opened = service.openRule({ module: denseLayer, passes: RULES }, 1, "matmul");
    const again = core.run(denseLayer, opened.text ?? "?");
    expect(again.steps.filter(({ isPrimitive }) => isPrimitive).length).toBeGreaterThan(10);
    const body = (own: Run) =>
      linesOf(own, own.steps.length, "matmul").filter((line) => !line.includes("func_attr"));
    expect(body(again)).toEqual(body(run));
    expect(() => run.ruleTrace(0, "matmul")).toThrow("no rule has scheduled matmul");
  });

  test("opens where a sum is no multiple of its threads", () => {
    const module = `@R.function
def main(x: R.Tensor((3, 5), "float32")):
    return R.sum(x, axis=[0])`;
    const passes = `LegalizeOps()
with Target("cuda"):
    dl.ApplyDefaultSchedule(dl.gpu.Reduction())
`;
    const { steps } = core.run(module, service.openRule({ module, passes }, 1, "sum").text ?? "?");
    expect(steps.map(({ name }) => name)).toContain("rfactor");
    expect(steps.filter(({ status }) => status === "failed")).toEqual([]);
  });

  test("does not open inside a list of passes", () => {
    const passes = 'with Target("cuda"):\n    Sequential([LegalizeOps(), DefaultGPUSchedule()])';
    expect(service.openRule({ module: denseLayer, passes }, 1, "relu")).toHaveProperty("problem");
  });

  test("has its rules as one argument in the list", () => {
    const [entry] = core.listPipeline("ApplyDefaultSchedule(a(), b())").listing?.entries ?? [];
    expect(entry?.call?.arguments).toMatchObject([{ keyword: "", code: "a(), b()" }]);
  });
});

test("a block keeps its origin through primitives, and gives it to those made of it", () => {
  const run = core.run(
    module,
    `${TILE}sch.cache_write("C", 0, "local")\nsch.decompose_reduction("C", k)`,
  );
  const { text, spans } = run.print(undefined, { origins: true });
  const heading = module.indexOf('with T.sblock("C")');
  const blocks = spans
    .filter(({ origins }) => origins.some(({ from }) => from === heading))
    .map(({ from, to }) => /"(\w+)"/.exec(text.slice(from, to))?.[1]);
  expect(blocks).toEqual(["C_init", "C_update", "C_local"]);
});

describe("the order of visits", () => {
  const upTo = (count: number) => Array.from({ length: count }, (_, index) => index);

  test("follows tiles, and leaves out the steps that a predicate stops", () => {
    const run = core.run(matmulRelu(6), TILE);
    expect(run.visitOrders(0, "main")[0]).toMatchObject({ block: "C", cells: upTo(36) });
    const [left, right] = [true, false].map((side) => upTo(36).filter((at) => at % 6 < 4 === side));
    expect(run.visitOrders(2, "main")[0]?.cells).toEqual([left, right].flat());
  });

  test("is of the corner of a large buffer, also under one fused loop", () => {
    const run = core.run(matmulRelu(1024), `${TILE}sch.fuse(j_0, i, j_1, k)`);
    const [order] = run.visitOrders(3, "main");
    expect(order).toMatchObject({ block: "C", rows: 32, columns: 32, isCorner: true });
    expect(order?.cells.slice(0, 6)).toEqual([0, 1, 2, 3, 32, 33]);
    expect(new Set(order?.cells).size).toBe(1024);
  });
});

describe("Copy as Python", () => {
  function scriptOf(text: string, passes: string, dialect: Dialect = "0.25") {
    const record = service.record({ module: text, passes }, dialect);
    if (!record) throw new Error("the input cannot be read");
    return asPython(record, { showMeta: false });
  }

  test("writes a schedule from its trace", () => {
    const { text, lacks } = scriptOf(module, TILE);
    expect(lacks).toEqual([]);
    expect(text).toMatch(/\nsch = tvm.s_tir.Schedule\(mod\)\nb0 = sch.get_sblock\(name="C"/);
    expect(text).toContain("sch.reorder(l4, l1)\nmod = sch.mod\nprint(");
    expect(scriptOf(module, TILE, "0.22").lacks.join()).toContain("written for TVM 0.25");
  });

  test("keeps what came before a refusal", () => {
    const { text, lacks } = scriptOf(module, `${TILE}sch.parallel(k)`);
    expect(text).toContain("mod = sch.mod\n# parallel");
    expect(lacks.join()).toContain("parallel is left out: it is refused");
  });

  test("leaves out the rest of a schedule after a step that is withheld", () => {
    const record = service.record({ module, passes: TILE }, "");
    const steps = (record?.steps ?? []).map((step, at) =>
      at ? step : { ...step, withheld: "so" },
    );
    const script = record && asPython({ ...record, steps }, { showMeta: false });
    expect(script?.text).not.toContain("sch.");
    expect(script?.lacks).toContain("reorder is left out: it follows split in its schedule.");
  });

  test("does not let TVM compile C that an annotation brings", () => {
    const passes = `LegalizeOps()
sch = Schedule(mod)
sch.annotate(sch.get_sblock("compute", "relu"), "pragma_import_c", "int x;")
FoldConstant()`;
    expect(scriptOf(denseLayer, passes).lacks.join()).toContain("FoldConstant is left out");
  });

  test("writes rules under their target", () => {
    const { text } = scriptOf(denseLayer, RULES);
    expect(text).toContain("\nimport tvm.s_tir.dlight\n");
    expect(text).toMatch(
      /with tvm.target.Target\(.*"cuda".*\):\n {4}mod = tvm.s_tir.dlight.ApplyDefaultSchedule\(\S+Matmul\(\), \S+Fallback\(\)\)\(mod\)/,
    );
  });
});
