// The page's pairing of lines, written as the hunks of a unified diff.

import { alignModules, lineCount, linesOf, type Row, type Section, type Side } from "./align.ts";

const CONTEXT_LINES = 3;

export interface TextPair extends Record<Side, string> {
  sections: Record<Side, Section[]>;
}

export function unifiedDiff({ before, after, sections }: TextPair): string[] {
  const lines = { before: linesOf(before), after: linesOf(after) };
  const rows = alignModules({
    before: { lines: lines.before, sections: sections.before },
    after: { lines: lines.after, sections: sections.after },
  });
  const signed = (sign: string, side: Side, row: Row) =>
    lines[side].slice(row[side].from, row[side].to).map((line) => sign + line);
  return hunksOf(rows).flatMap((rows) => [
    `@@ -${span(rows, "before")} +${span(rows, "after")} @@`,
    ...rows.flatMap((row) =>
      row.kind === "same"
        ? signed(" ", "before", row)
        : [...signed("-", "before", row), ...signed("+", "after", row)],
    ),
  ]);
}

/** Drops the unchanged lines that are far from a change. */
function hunksOf(rows: Row[]): Row[][] {
  const hunks: Row[][] = [[]];
  rows.forEach((row, index) => {
    const length = lineCount(row.before);
    const head = index > 0 ? CONTEXT_LINES : 0;
    const tail = index < rows.length - 1 ? CONTEXT_LINES : 0;
    if (row.kind !== "same" || length <= head + tail) {
      hunks.at(-1)?.push(row);
    } else {
      hunks.at(-1)?.push(part(row, 0, head));
      hunks.push([part(row, length - tail, length)]);
    }
  });
  return hunks.filter((hunk) => hunk.some((row) => row.kind !== "same"));
}

function part(row: Row, from: number, to: number): Row {
  const lines = (side: Side) => ({ from: row[side].from + from, to: row[side].from + to });
  return { kind: row.kind, before: lines("before"), after: lines("after") };
}

function span(rows: Row[], side: Side): string {
  const from = rows[0]?.[side].from ?? 0;
  return `${from + 1},${(rows.at(-1)?.[side].to ?? 0) - from}`;
}
