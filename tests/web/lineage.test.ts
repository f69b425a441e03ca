import { describe, expect, test } from "vitest";
import { loadCore } from "../../wasm/src/index.ts";
import { CoreService, type Display } from "../../web/src/core/service.ts";
import { alignIgnoringNumbers } from "../../web/src/diff/renumbering.ts";
import { findDefinition } from "../../web/src/lineage/definition.ts";
import { comingFrom, originsAt, placeRemarks } from "../../web/src/lineage/trace.ts";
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
    const lines = [...placeRemarks(trace.before, remarks).keys()];
    expect(lines.map((line) => comparison.before.split("\n")[line])).toEqual([
      expect.stringContaining("conv2 = R.call_tir"),
    ]);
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
