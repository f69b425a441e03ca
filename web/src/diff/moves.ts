// Leaves unmarked the lines of a function that only stands elsewhere. Rows run down both sides in
// order, so such a function has nothing beside it in either place.

import { type Row, SIDES, type Side } from "./align.ts";
import type { Outlined } from "./outlined.ts";

/** `alignTexts` is for the two versions of a function that has moved. */
export function withMovesIgnored(
  rows: Row[],
  modules: Record<Side, Outlined>,
  alignTexts: (before: string, after: string) => Row[],
): Row[] {
  const [before, after] = [modules.before.lines, modules.after.lines];
  const lone = new Set(
    rows.flatMap((row) => (row.kind === "replaced" ? lineNumbers(row, "before") : [])),
  );
  const twins = new Map(modules.after.sections.map((section) => [section.key, section]));
  const moved = { before: new Set<number>(), after: new Set<number>() };

  for (const section of modules.before.sections) {
    const twin = twins.get(section.key);
    if (!twin || !lone.has(section.from)) continue;
    const own = {
      before: before.slice(section.from, section.to),
      after: after.slice(twin.from, twin.to),
    };
    const starts = { before: section.from, after: twin.from };
    for (const row of alignTexts(`${own.before.join("\n")}\n`, `${own.after.join("\n")}\n`)) {
      for (const side of SIDES) {
        for (const line of lineNumbers(row, side)) {
          if (row.kind === "same" || own[side][line] === "") moved[side].add(starts[side] + line);
        }
      }
    }
  }
  // The blank line between two functions goes with either.
  const isMoved = (side: Side, line: number) =>
    moved[side].has(line) || ({ before, after }[side][line] === "" && moved[side].has(line + 1));
  return rows.flatMap((row) => (row.kind === "replaced" ? split(row, isMoved) : row));
}

const lineNumbers = (row: Row, side: Side) =>
  Array.from({ length: row[side].to - row[side].from }, (_, line) => row[side].from + line);

/** Into runs of moved lines and of others: first those of Before, and then those of After. */
function split(row: Row, isMoved: (side: Side, line: number) => boolean): Row[] {
  if (!SIDES.some((side) => lineNumbers(row, side).some((line) => isMoved(side, line))))
    return [row];
  const runs: Row[] = [];
  for (const side of SIDES) {
    for (const line of lineNumbers(row, side)) {
      const kind = isMoved(side, line) ? "moved" : "replaced";
      if (runs.at(-1)?.kind !== kind) {
        const at = (side: Side) => runs.at(-1)?.[side].to ?? row[side].from;
        const empty = (side: Side) => ({ from: at(side), to: at(side) });
        runs.push({ kind, before: empty("before"), after: empty("after") });
      }
      (runs.at(-1) as Row)[side].to++;
    }
  }
  return runs;
}
