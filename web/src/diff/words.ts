import { diffArrays } from "diff";
import type { Range } from "../../../wasm/src/types.ts";
import type { Side } from "./align.ts";

/** Past this many edits, marks no longer help and finding them would delay scrolling. */
const MAX_EDITS = 400;

const tokensOf = (line: string): string[] => line.match(/\w+|\s+|./gsu) ?? [];

/** The stretches of two versions of a line that differ, in whole words. */
export function changedWords(before: string, after: string): Record<Side, Range[]> {
  const changes = diffArrays(tokensOf(before), tokensOf(after), { maxEditLength: MAX_EDITS }) ?? [];
  const rangesIn = (line: string, own: "added" | "removed") => {
    const ranges: Range[] = [];
    let from = 0;
    for (const change of changes) {
      if ((change.added || change.removed) && !change[own]) continue;
      const to = from + change.value.join("").length;
      const last = ranges.at(-1);
      // Punctuation that happens to match would cut one change into confetti.
      if (change[own] && last && !/\w/.test(line.slice(last.to, from))) last.to = to;
      else if (change[own]) ranges.push({ from, to });
      from = to;
    }
    return ranges;
  };
  return { before: rangesIn(before, "removed"), after: rangesIn(after, "added") };
}
