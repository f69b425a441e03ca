// An alignment in which a line is unchanged if its variables only got other numbers.
//
//   lv2 = R.exp(lv1)      lv1 = R.exp(lv)       unchanged, if `lv1` was bound where `lv` now is
//   lv3 = R.add(lv2, x)   lv2 = R.add(lv, x)    changed: it reads another value

import { alignModules, lineCount, type Row, type Side } from "./align.ts";
import { mentionsIn, type Outlined } from "./outlined.ts";

/** A line without the numbers that end its variables' names, and the line that binds each of those. */
function bareLines(module: Outlined) {
  const headings = new Set(
    module.outline.functions.map(({ parameters }) => module.lineAt(parameters.from)),
  );
  return module.lines.map((_, line) => {
    const range = module.rangeOfLine(line);
    const bare = { text: "", binders: [] as number[] };
    let copied = range.from;
    for (const { to, definition } of mentionsIn(module.outline, range)) {
      const binder = module.lineAt(definition);
      if (headings.has(binder)) continue;
      bare.text += module.text.slice(copied, to).replace(/(?<=\D)[\d_]+$/, "");
      bare.binders.push(binder);
      copied = to;
    }
    bare.text += module.text.slice(copied, range.to);
    return bare;
  });
}

/** The outlines must have their mentions. */
export function alignIgnoringNumbers(modules: Record<Side, Outlined>): Row[] {
  const bare = { before: bareLines(modules.before), after: bareLines(modules.after) };
  const sectioned = (side: Side) => ({
    lines: bare[side].map(({ text }) => text),
    sections: modules[side].sections,
  });
  const aligned = alignModules({ before: sectioned("before"), after: sectioned("after") });

  /** For a line of Before, the line of After that stands beside it. */
  const beside = new Map<number, number>();
  const rows: Row[] = [];
  for (const row of aligned.flatMap(linePairs)) {
    if (row.kind === "replaced") {
      rows.push(row);
      continue;
    }
    const [left, right] = [row.before.from, row.after.from];
    beside.set(left, right);
    const readsAlike = bare.before[left]?.binders.every(
      (binder, at) => beside.get(binder) === bare.after[right]?.binders[at],
    );
    const isSame =
      (row.kind === "same" && readsAlike) ||
      modules.before.lines[left] === modules.after.lines[right];
    const last = rows.at(-1);
    if (isSame && last?.kind === "same") {
      last.before.to = row.before.to;
      last.after.to = row.after.to;
    } else {
      rows.push({ ...row, kind: isSame ? "same" : "edited" });
    }
  }
  return rows;
}

function linePairs(row: Row): Row[] {
  if (row.kind !== "same") return [row];
  return Array.from({ length: lineCount(row.before) }, (_, line) => ({
    kind: "same",
    before: { from: row.before.from + line, to: row.before.from + line + 1 },
    after: { from: row.after.from + line, to: row.after.from + line + 1 },
  }));
}
