import { describe, expect, test } from "vitest";
import { loadCore } from "../../wasm/src/index.ts";
import { CoreService, type Display } from "../../web/src/core/service.ts";
import { isChange } from "../../web/src/diff/align.ts";
import { alignIgnoringMoves } from "../../web/src/diff/moves.ts";
import { alignIgnoringNumbers } from "../../web/src/diff/renumbering.ts";
import { findDefinition } from "../../web/src/lineage/definition.ts";
import { placeRemarks } from "../../web/src/lineage/remarks.ts";
import { comingFrom, originsAt } from "../../web/src/lineage/trace.ts";
import { defaultView } from "../../web/src/state/view.ts";
import { residualBlock } from "./modules.ts";

const service = new CoreService(await loadCore());
const input = {
  module: residualBlock,
  passes: "LegalizeOps()\nAnnotateTIROpPattern()\nFuseOps()\nFuseTIR()\nDeadCodeElimination()",
};
const SECOND_CONVOLUTION = 7;

function follow(before: number, after: number, options: Partial<Display> = {}) {
  const display = { ...defaultView, ...options };
  const comparison = service.compare(input, before, after, display);
  const trace = service.trace(input, { before, after }, display);
  const selection = originsAt(trace.source, SECOND_CONVOLUTION);
  const lit = (side: "before" | "after") =>
    comingFrom(trace[side], selection).map(({ from }) =>
      comparison[side].split("\n")[from]?.trim(),
    );
  return { comparison, trace, selection, lit };
}

describe("a trace", () => {
  test("leads from a convolution to its blocks and its call", () => {
    expect(follow(0, 4).lit("after")).toEqual([
      'with T.sblock("pad_temp"):',
      'with T.sblock("conv2d_nchw"):',
      expect.stringContaining("cls.fused_conv2d_add_relu"),
    ]);
  });

  test("counts lines as the panes show them", () => {
    const { lit } = follow(0, 4, { only: "main", hideTypes: true, asWritten: true });
    expect(lit("before")).toEqual(["conv2 = R.nn.conv2d(act1, w2, padding=[1, 1])"]);
    expect(lit("after")).toEqual([expect.stringContaining("cls.fused_conv2d_add_relu")]);
    expect(follow(0, 4, { only: "absent" }).lit("after")).toEqual([]);
  });

  test("puts a remark on the binding and not in the kernel", () => {
    const { comparison, trace, selection } = follow(2, 3);
    const remarks = selection.map((range) => ({ ...range, message: "why" }));
    const lines = [...placeRemarks(trace.before, [], remarks).keys()];
    expect(lines.map((line) => comparison.before.split("\n")[line])).toEqual([
      expect.stringContaining("conv2 = R.call_tir"),
    ]);
  });

  test("gives every remark a line, while the summary lists repeats once", () => {
    const body = Array.from({ length: 50 }, (_, n) => `        v${n + 1} = R.matmul(v${n}, v0)\n`);
    const module = `@R.function\ndef main(v0: R.Tensor((4, 4), "float32")):\n    with R.dataflow():\n${body.join("")}        R.output(v50)\n    return v50\n`;
    const chain = { module, passes: "LegalizeOps()\nAnnotateTIROpPattern()\nFuseOps()" };
    expect(service.trace(chain, { before: 2, after: 3 }, defaultView).remarks.size).toBe(49);
    expect(service.summarize(chain).messages.map(({ message }) => message)).toEqual([
      expect.stringContaining("matmul is not fused with matmul"),
      expect.stringContaining("FuseOps has 48 more"),
    ]);
  });

  test("puts a remark on the call that it names, of several from one statement", () => {
    const origins = [{ from: 0, to: 9 }];
    const statements = [0, 1].map((from) => ({ from, to: from + 1, origins, isBlock: false }));
    const lines = ["  a = R.call_tir(cls.add1, (x,))", "  b = R.call_tir(cls.add, (a,))"];
    const remark = { from: 0, to: 9, message: "add is not fused with exp" };
    expect([...placeRemarks(statements, lines, [remark]).keys()]).toEqual([1]);
  });

  test("the next change passes over steps that change something else", () => {
    const { selection } = follow(0, 1);
    const steps = [0, 1, 3, 4, 5].map((first) => service.nextChange(input, first, selection));
    expect(steps).toEqual([0, 2, 3, null, null]);
  });
});

test.each([
  ["conv2 = R.call_tir", "act1", "act1 = R.call_tir"],
  ["conv2 = R.call_tir", "w2", "w2: R.Tensor"],
  ["conv2 = R.call_tir", "conv2d", "conv2d(x: T.Buffer"],
  ["T.writes(conv2d_nchw", "v_ff", "v_ff, v_yy, v_xx, v_rc, v_ry, v_rx = T.axis"],
  ['"SSSSRRR"', "rc, ry", "rc, ry, rx in T.grid"],
  ["T.writes(pad_temp", "pad_temp", "pad_temp = T.sblock_alloc_buffer"],
  ["conv2 = R.call_tir", "call_tir", null],
  ["conv2 = R.call_tir", "out_sinfo", null],
])("in %s, %s is defined at %s", (lineText, name, expected) => {
  const lines = follow(0, 1).comparison.after.split("\n");
  const line = lines.findIndex((text) => text.includes(lineText));
  const spot = findDefinition(lines, { line, column: lines[line]?.lastIndexOf(name) ?? 0 });
  expect(spot && lines[spot.line]?.slice(spot.column, spot.column + (expected ?? " ").length)).toBe(
    expected,
  );
});

describe("ignoring renumbering", () => {
  const marked = (before: string[], after: string[]) =>
    alignIgnoringNumbers(before.join("\n"), after.join("\n"))
      .filter(({ kind }) => kind !== "same")
      .flatMap((row) => before.slice(row.before.from, row.before.to));

  test("marks what was removed and what reads another value", () => {
    const before = ["lv = R.abs(x)", "lv1 = R.exp(x)", "lv2 = R.tanh(lv1)", "lv3 = R.add(lv2, x)"];
    const after = ["lv = R.exp(x)", "lv1 = R.tanh(lv)", "lv2 = R.add(lv, x)"];
    expect(marked(before, after)).toEqual([before[0], before[3]]);
  });

  test("marks no line whose text stays, as the plain diff marks none", () => {
    const before = ["lv = R.abs(x)", "lv1 = R.exp(x)", "gv = R.add(lv, lv)"];
    const after = ["lv = R.exp(x)", "gv = R.add(lv, lv)"];
    expect(marked(before, after)).toEqual([before[0]]);
  });

  test.each([
    ["y = R.add(x, w1)", "y = R.add(x, w2)"],
    ["y = cls.add1(x)", "y = cls.add2(x)"],
    ['y1 = R.print("y1")', 'y2 = R.print("y2")'],
    ["y = R.sum(x, axis=1)", "y = R.sum(x, axis=2)"],
  ])("marks %s against %s", (before, after) => {
    expect(marked([before], [after])).toEqual([before]);
  });
});

describe("ignoring moves", () => {
  const define = (name: string, op = "exp") =>
    `    @R.function\n    def ${name}(x):\n        y = R.${op}(x)\n        return y\n`;
  const moduleOf = (...functions: string[]) => `class Module:\n${functions.join("\n")}`;
  const marked = (before: string, after: string) => {
    const rows = alignIgnoringMoves(before, after, alignIgnoringNumbers);
    return Object.entries({ before, after }).flatMap(([key, text]) => {
      const [side, lines] = [key as "before" | "after", text.trimEnd().split("\n")];
      const linesOf = (row: (typeof rows)[0]) => lines.slice(row[side].from, row[side].to);
      expect(rows.flatMap(linesOf)).toEqual(lines);
      return rows
        .filter(isChange)
        .flatMap(linesOf)
        .map((line) => line.trim());
    });
  };
  const [a, b, c] = [define("a"), define("b"), define("c")];

  test("marks nothing, whether a function goes to the end or comes from it", () => {
    expect(marked(moduleOf(a, b, c), moduleOf(b, c, a))).toEqual([]);
    expect(marked(moduleOf(a, b, c), moduleOf(c, a, b))).toEqual([]);
  });

  test("marks what changed in a function that moved, and all of one that is gone", () => {
    expect(marked(moduleOf(a, b, c), moduleOf(b, c, define("a", "abs")))).toEqual([
      "y = R.exp(x)",
      "y = R.abs(x)",
    ]);
    expect(marked(moduleOf(a, b, c), moduleOf(b, c))).toContain("def a(x):");
  });
});
