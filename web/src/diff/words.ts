import { diffArrays } from "diff";
import type { Range } from "../../../wasm/src/types.ts";
import type { Side } from "./align.ts";

/** Past this many edits, marks no longer help and finding them would delay scrolling. */
const MAX_EDITS = 400;

/** A name with its dots, such as `R.nn.relu`, a number, or a short string with its quotes. */
const WORD = /[\p{L}\p{N}_."]+/gu;
const PUNCTUATION = /[^\p{L}\p{N}_."]/u;

/**
 * The stretches of two versions of a line that differ. Only words are matched: commas and
 * brackets are so common that matching them would cut one change into confetti.
 */
export function changedWords(before: string, after: string): Record<Side, Range[]> {
  const ranges: Record<Side, Range[]> = { before: [], after: [] };
  const left = [...before.matchAll(WORD)];
  const right = [...after.matchAll(WORD)];
  const changes = diffArrays(left, right, {
    comparator: (a, b) => a[0] === b[0],
    maxEditLength: MAX_EDITS,
  });

  const isSharedPunctuation = (a: number, b: number) =>
    before[a] === after[b] && PUNCTUATION.test(before.charAt(a));
  const markGap = (a: Range, b: Range) => {
    const bothRemain = () => a.from < a.to && b.from < b.to;
    for (; bothRemain() && isSharedPunctuation(a.from, b.from); a.from++) b.from++;
    for (; bothRemain() && isSharedPunctuation(a.to - 1, b.to - 1); a.to--) b.to--;
    if (a.from < a.to) ranges.before.push(a);
    if (b.from < b.to) ranges.after.push(b);
  };

  let [beforeEnd, afterEnd] = [0, 0];
  for (const { count, added, removed } of changes ?? []) {
    const leftWords = added ? [] : left.splice(0, count);
    const rightWords = removed ? [] : right.splice(0, count);
    leftWords.forEach((word, index) => {
      const twin = rightWords[index];
      if (!twin) return;
      markGap({ from: beforeEnd, to: word.index }, { from: afterEnd, to: twin.index });
      beforeEnd = word.index + word[0].length;
      afterEnd = twin.index + twin[0].length;
    });
  }
  markGap({ from: beforeEnd, to: before.length }, { from: afterEnd, to: after.length });
  return ranges;
}
