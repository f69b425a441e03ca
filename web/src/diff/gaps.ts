import { holdsLine, lineCount, type Row, type Section, type Side } from "./align.ts";

interface Aligned {
  rows: Row[];
  sections: Record<Side, Section[]>;
}

/** Says what a side lacks where whole functions stand beside nothing, by the line after that gap. */
export function labelGaps({ rows, sections }: Aligned, side: Side): Map<number, string> {
  const other = side === "before" ? "after" : "before";
  const own = new Set(sections[side].map(({ key }) => key));
  const lone = sections[other].filter(({ key }) => !own.has(key));
  const labels = new Map<number, string>();
  let next = 0;
  for (const row of rows) {
    const first = next;
    while (holdsLine(row[other], lone[next]?.from ?? -1)) next++;
    if (next === first || lineCount(row[side]) > 0) continue;
    const subject = next - first > 1 ? `${next - first} functions are` : `${lone[first]?.name} is`;
    labels.set(row[side].from, `${subject} ${side === "before" ? "new" : "gone"}`);
  }
  return labels;
}
