import { type Lines, lineCount, type Row, type Side } from "./align.ts";

export interface ShownRow extends Record<Side, Lines> {
  kind: Row["kind"] | "folded";
}

const CONTEXT_LINES = 3;
const MIN_FOLDED_LINES = 4;

/** Folds the middle of each long unchanged row, unless `staysOpen` says otherwise of the fold. */
export function foldRows(rows: Row[], staysOpen: (fold: ShownRow) => boolean): ShownRow[] {
  return rows.flatMap((row, index) => {
    if (row.kind !== "same") return row;
    const length = lineCount(row.before);
    const from = index === 0 ? 0 : CONTEXT_LINES;
    const to = index === rows.length - 1 ? length : length - CONTEXT_LINES;
    const fold: ShownRow = { ...slice(row, from, to), kind: "folded" };
    const isOpen = rows.length === 1 || to - from < MIN_FOLDED_LINES || staysOpen(fold);
    if (isOpen) return singleLines(row, 0, length);
    return [...singleLines(row, 0, from), fold, ...singleLines(row, to, length)];
  });
}

/** Panes are levelled by row, and even equal lines can have unequal estimated heights. */
function singleLines(row: Row, from: number, to: number): Row[] {
  return Array.from({ length: to - from }, (_, line) => slice(row, from + line, from + line + 1));
}

function slice(row: Row, from: number, to: number): Row {
  const part = (lines: Lines) => ({ from: lines.from + from, to: lines.from + to });
  return { kind: row.kind, before: part(row.before), after: part(row.after) };
}
