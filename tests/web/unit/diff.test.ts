import { describe, expect, test } from "vitest";
import {
  alignModules as alignSectioned,
  type Lines,
  lineCount,
} from "../../../web/src/diff/align.ts";
import { foldRows } from "../../../web/src/diff/fold.ts";
import { Leveller } from "../../../web/src/diff/level.ts";
import { changedWords } from "../../../web/src/diff/words.ts";

const inOneSection = (text: string) => {
  const lines = text.split("\n");
  return { lines, sections: [{ key: "", from: 0, to: lines.length }] };
};

const alignModules = (before: string, after: string) =>
  alignSectioned({ before: inOneSection(before), after: inOneSection(after) });

/** Each row as its kind and the text on each side. */
function aligned(before: string[], after: string[]) {
  return alignModules(before.join("\n"), after.join("\n")).map((row) => [
    row.kind,
    before.slice(row.before.from, row.before.to).join("\n"),
    after.slice(row.after.from, row.after.to).join("\n"),
  ]);
}

const numbered = (length: number, line: (i: number) => string) =>
  Array.from({ length }, (_, i) => line(i));

describe("alignModules", () => {
  test("pairs a rewritten line with its original, past a removed one", () => {
    expect(
      aligned(["a = R.exp(x)", "b = R.add(x, y)", "return b"], ["b = add(x, y)", "return b"]),
    ).toEqual([
      ["replaced", "a = R.exp(x)", ""],
      ["edited", "b = R.add(x, y)", "b = add(x, y)"],
      ["same", "return b", "return b"],
    ]);
  });

  test("leaves a long stretch that is written anew side by side, and pairs one that is renamed", () => {
    const before = numbered(40, (i) => `a${i}: R.Tensor((8, 8), "float32") = R.exp(a${i - 1})`);
    const anew = numbered(120, (i) => `b${i}: R.Tensor((8, 8), "float32") = R.vm.alloc(s, ${i})`);
    expect(aligned(before, anew).filter(([kind]) => kind === "edited").length).toBeLessThan(2);
    const renamed = before.map((line) => line.replaceAll("a1", "c1").replace(/^a/, "c"));
    expect(aligned(before, renamed).map(([kind]) => kind)).toEqual(Array(40).fill("edited"));
  });

  test("follows names through a long function in which every line changed", () => {
    const before = numbered(3000, (i) => `v${i}: R.Tensor = R.add(v${i - 1}, x)`);
    const after = numbered(3000, (i) => `v${i} = R.call_tir(add, v${i - 1}, x)`).slice(1000);
    const edited = aligned(before, after).filter(([kind]) => kind === "edited");
    expect(edited).toEqual(after.map((line, i) => ["edited", before[i + 1000], line]));
  });

  test("covers every line once, whatever the texts", () => {
    let seed = 1;
    const random = (below: number) => {
      seed = (seed * 48271) % 2147483647;
      return seed % below;
    };
    const line = () =>
      ["", "    @f", `v${random(9)} = g(v${random(400)})`][Math.min(2, random(99))];
    for (let round = 0; round < 30; round++) {
      const before = [...numbered(random(600), line), "end"];
      const after = [...numbered(random(600), line), "end"];
      const rows = alignModules(before.join("\n"), after.join("\n"));
      expect(rows.flatMap((row) => before.slice(row.before.from, row.before.to))).toEqual(before);
      expect(rows.flatMap((row) => after.slice(row.after.from, row.after.to))).toEqual(after);
    }
  });
});

describe("foldRows", () => {
  const before = numbered(40, (i) => `v${i} = 0`);
  const rows = alignModules(before.join("\n"), before.with(20, "v20 = 1").join("\n"));
  const foldedLengths = (shown: ReturnType<typeof foldRows>) =>
    shown.filter((row) => row.kind === "folded").map((row) => lineCount(row.before));

  test("leaves three lines around a change", () => {
    expect(foldedLengths(foldRows(rows, () => false))).toEqual([17, 16]);
  });

  test("leaves an opened fold open", () => {
    expect(foldedLengths(foldRows(rows, (fold) => fold.before.from === 0))).toEqual([16]);
  });

  test("shows all of a module that did not change", () => {
    const text = before.join("\n");
    expect(foldRows(alignModules(text, text), () => false)).toHaveLength(40);
  });
});

describe("Leveller", () => {
  const line = (i: number) => ({ from: i, to: i + 1 });
  const rows = Array.from({ length: 192 }, (_, i) => ({ before: line(i), after: line(i) }));
  const near = { top: 0, bottom: 100 };
  const column = (lineHeight: number) => ({
    heightOf: (lines: Lines) => lineCount(lines) * lineHeight,
    isDrawn: (line: number) => line < 3,
  });

  test("levels rows singly near the view, and in batches elsewhere", () => {
    const columns = { before: column(10), after: column(30) };
    const { padding, rowTops } = new Leveller(rows).level(columns, near);
    expect(rowTops.slice(0, 3)).toEqual([0, 30, 60]);
    expect([...padding.before].slice(63)).toEqual([
      [64, 20],
      [128, 64 * 20],
      [192, 64 * 20],
    ]);
    expect(padding.after.size).toBe(0);
  });

  test("follows a small change of height only where lines are drawn", () => {
    const leveller = new Leveller(rows);
    leveller.level({ before: column(10), after: column(30) }, near);
    const { padding } = leveller.level({ before: column(10), after: column(31) }, near);
    expect([1, 2, 3, 4].map((line) => padding.before.get(line))).toEqual([21, 21, 20, 20]);
  });
});

test.each([
  ["y = R.add(lv1, x)", "y = R.add(lv12, x)", ["lv1"], ["lv12"]],
  ['f({"b": 1})', 'f({"a": 0, "b": 1})', [], ['"a": 0, ']],
  ["a = b + c", "a = b - c", ["+"], ["-"]],
  ["    y = f(x)", "  y = g(x)", ["f"], ["g"]],
  ["größe = 1", "grüße = 1", ["größe"], ["grüße"]],
])("changedWords(%s, %s)", (before, after, removed, added) => {
  const ranges = changedWords(before, after);
  expect(ranges.before.map(({ from, to }) => before.slice(from, to))).toEqual(removed);
  expect(ranges.after.map(({ from, to }) => after.slice(from, to))).toEqual(added);
});
