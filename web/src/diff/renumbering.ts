// An alignment in which a line is unchanged if its variables only got other numbers.
//
//   lv2 = R.exp(lv1)      lv1 = R.exp(lv)       unchanged, if `lv1` was bound where `lv` now is
//   lv3 = R.add(lv2, x)   lv2 = R.add(lv, x)    changed: it reads another value

import { alignModules, lineCount, linesOf, type Row, SIDES } from "./align.ts";

/** A string is matched whole, so that no word in it is taken for a variable. */
const WORD = /"(?:[^"\\]|\\.)*"|[\p{ID_Continue}.%]+=?/gu;
const BOUND = /^ *(?:let )?([\p{ID_Continue}%]+)(?=: | = )/u;
const FUNCTION = /^( {4})?def /;

const boundBy = (line = "") => BOUND.exec(line)?.[1];

function withoutNumbers(lines: string[]): string[] {
  const variables = new Set(lines.map((line) => boundBy(line)));
  return lines.map((line) =>
    FUNCTION.test(line)
      ? line
      : line.replace(WORD, (word) => (variables.has(word) ? word.replace(/[\d_]+$/, "") : word)),
  );
}

export function alignIgnoringNumbers(beforeText: string, afterText: string): Row[] {
  const before = linesOf(beforeText);
  const after = linesOf(afterText);
  const bare = { before: withoutNumbers(before), after: withoutNumbers(after) };

  // For each variable, the row that last bound it. Two words agree if one row bound both.
  const binders = { before: new Map<string, number>(), after: new Map<string, number>() };
  const readsAlike = (left: string, right: string) => {
    const others = right.match(WORD) ?? [];
    return (left.match(WORD) ?? []).every(
      (word, at) =>
        (binders.before.get(word) ?? word) === (binders.after.get(others[at] ?? "") ?? others[at]),
    );
  };

  const rows: Row[] = [];
  const aligned = alignModules(`${bare.before.join("\n")}\n`, `${bare.after.join("\n")}\n`);
  aligned.flatMap(linePairs).forEach((row, index) => {
    const lines = {
      before: before.slice(row.before.from, row.before.to),
      after: after.slice(row.after.from, row.after.to),
    };
    for (const side of SIDES) {
      for (const line of lines[side]) {
        if (FUNCTION.test(line)) binders[side].clear();
        const name = boundBy(line);
        if (name) binders[side].set(name, row.kind === "replaced" ? Number.NaN : index);
      }
    }
    const [left = "", right = ""] = [lines.before[0], lines.after[0]];
    const isRenumbered = row.kind === "same" && readsAlike(left, right);
    const isSame = isRenumbered || (row.kind !== "replaced" && left === right);
    const last = rows.at(-1);
    if (isSame && last?.kind === "same") {
      last.before.to = row.before.to;
      last.after.to = row.after.to;
    } else {
      rows.push(row.kind === "replaced" ? row : { ...row, kind: isSame ? "same" : "edited" });
    }
  });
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
