import { describe, expect, test } from "vitest";
import { loadCore } from "../../wasm/src/index.ts";
import { type Display, outlined } from "../../web/src/core/comparison.ts";
import { CoreService } from "../../web/src/core/service.ts";
import { isChange } from "../../web/src/diff/align.ts";
import { withMovesIgnored } from "../../web/src/diff/moves.ts";
import { alignIgnoringNumbers as alignOutlined } from "../../web/src/diff/renumbering.ts";
import { placeNotes } from "../../web/src/lineage/notes.ts";
import { comingFrom, originsAt } from "../../web/src/lineage/trace.ts";
import { defaultView } from "../../web/src/state/view.ts";
import { residualBlock } from "./modules.ts";

const core = await loadCore();
const service = new CoreService(core);
const outline = (text: string) => outlined(core, text, "relax", true);
const pair = (before: string, after: string) => ({
  before: outline(before),
  after: outline(after),
});
const alignIgnoringNumbers = (before: string, after: string) => alignOutlined(pair(before, after));
const NOTE = {
  severity: "note",
  code: "general",
  source: "module",
  line: 1,
  column: 1,
  message: "why",
} as const;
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

  test("puts a note on the binding and not in the kernel", () => {
    const { comparison, trace, selection } = follow(2, 3);
    const notes = selection.map((range) => ({ ...NOTE, ...range }));
    const lines = placeNotes(trace.before, outline(comparison.before), notes).map(
      ({ line }) => line ?? -1,
    );
    expect(lines.map((line) => comparison.before.split("\n")[line])).toEqual([
      expect.stringContaining("conv2 = R.call_tir"),
    ]);
  });

  test("gives every note a line, while the summary only counts them", () => {
    const body = Array.from({ length: 50 }, (_, n) => `        v${n + 1} = R.matmul(v${n}, v0)\n`);
    const module = `@R.function\ndef main(v0: R.Tensor((4, 4), "float32")):\n    with R.dataflow():\n${body.join("")}        R.output(v50)\n    return v50\n`;
    const chain = { module, passes: "LegalizeOps()\nAnnotateTIROpPattern()\nFuseOps()" };
    const { notes } = service.trace(chain, { before: 2, after: 3 }, defaultView);
    expect(new Set(notes.flatMap(({ line }) => line ?? [])).size).toBe(49);
    const { messages, steps } = service.summarize(chain);
    expect([messages, steps[2].noteCount]).toEqual([[], 49]);
  });

  test("puts a note on the call that it is about, of several from one statement", () => {
    const module = residualBlock.replace(
      "R.add(conv2, x)",
      "R.matmul(R.matmul(R.add(conv2, x), x), x)",
    );
    const nested = { ...input, module };
    const { before } = service.compare(nested, 2, 3, defaultView);
    const { notes } = service.trace(nested, { before: 2, after: 3 }, defaultView);
    const subjects = notes.map(({ diagnostic }) => diagnostic.subject);
    expect(subjects).toEqual(expect.arrayContaining(["add", "matmul"]));
    for (const { line, diagnostic } of notes) {
      expect(before.split("\n")[line ?? -1]).toContain(`cls.${diagnostic.subject},`);
    }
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
  const text = follow(0, 1).comparison.after;
  const start = text.lastIndexOf("\n", text.indexOf(lineText)) + 1;
  const position = start + text.slice(start, text.indexOf("\n", start)).lastIndexOf(name);
  const from = service.mentionAt(text, "relax", position)?.definition;
  expect(from === undefined ? null : text.slice(from, from + (expected ?? " ").length)).toBe(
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
    const rows = withMovesIgnored(
      alignIgnoringNumbers(before, after),
      pair(before, after),
      alignIgnoringNumbers,
    );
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
