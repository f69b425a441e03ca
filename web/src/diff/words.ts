import { diffArrays } from "diff";
import type { Range } from "../../../wasm/src/types.ts";
import type { Side } from "./align.ts";

/** Past this many edits, marks no longer help and finding them would delay scrolling. */
const MAX_EDITS = 400;

/** A name with its dots, such as `R.nn.relu`, a number, or a short string with its quotes. */
const WORD = /[\p{L}\p{N}_."]+/gu;
const PUNCTUATION = /[^\p{L}\p{N}_."]/u;

function wordsOf(line: string, wholes: Range[]) {
  const words: { text: string; index: number }[] = [];
  let start = 0;
  for (const { from, to } of [...wholes, { from: line.length, to: line.length }]) {
    for (const { 0: text, index } of line.slice(start, from).matchAll(WORD)) {
      words.push({ text, index: start + index });
    }
    if (from < to) words.push({ text: line.slice(from, to), index: from });
    start = to;
  }
  return words;
}

/**
 * The stretches of two versions of a line that differ. Only words are matched: commas and
 * brackets are so common that matching them would cut one change into confetti. Each of the
 * `wholes` counts as one word, so that a long type does not outweigh the operands beside it.
 */
export function changedWords(
  before: string,
  after: string,
  wholes: Record<Side, Range[]> = { before: [], after: [] },
): Record<Side, Range[]> {
  const ranges: Record<Side, Range[]> = { before: [], after: [] };
  const left = wordsOf(before, wholes.before);
  const right = wordsOf(after, wholes.after);
  const changes = diffArrays(left, right, {
    comparator: (a, b) => a.text === b.text,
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

  // Beside other changes, one of indentation is noise.
  const indents = [before, after].map((line) => line.length - line.trimStart().length);
  let [beforeEnd = 0, afterEnd = 0] = before.trim() === after.trim() ? [] : indents;
  for (const { count, added, removed } of changes ?? []) {
    const leftWords = added ? [] : left.splice(0, count);
    const rightWords = removed ? [] : right.splice(0, count);
    leftWords.forEach((word, index) => {
      const twin = rightWords[index];
      if (!twin) return;
      markGap({ from: beforeEnd, to: word.index }, { from: afterEnd, to: twin.index });
      beforeEnd = word.index + word.text.length;
      afterEnd = twin.index + twin.text.length;
    });
  }
  markGap({ from: beforeEnd, to: before.length }, { from: afterEnd, to: after.length });
  return ranges;
}
