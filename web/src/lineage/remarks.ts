// What passes said about statements: a few for the list under the editor, and all beside the lines.

import type { Diagnostic, Range, Step } from "../../../wasm/src/index.ts";
import { comingFrom, type Statement } from "./trace.ts";

const MOST_NOTES = 20;

/** A model repeats itself, and so would the notes on it. Of many, the first that differ are kept. */
export function briefly(step: Step): Step {
  const { name, diagnostics } = step;
  if (diagnostics.length <= MOST_NOTES) return step;
  const told = new Set<string>();
  const kept = diagnostics.filter(
    ({ severity, message }) =>
      severity !== "note" || (told.size < MOST_NOTES && !told.has(message) && told.add(message)),
  );
  const next = diagnostics.find((diagnostic) => !kept.includes(diagnostic));
  if (!next) return step;
  const count = (diagnostics.length - kept.length).toLocaleString("en");
  const message = `${name} has ${count} more; choose its step to see each note under its line`;
  return { ...step, diagnostics: [...kept, { ...next, message }] };
}

/** Messages by line. `lines` is the text that `statements` are in. */
export function placeRemarks(
  statements: Statement[],
  lines: string[],
  remarks: (Range & Pick<Diagnostic, "message">)[],
) {
  const byOrigin = new Map<number, Statement[]>();
  for (const statement of statements) {
    for (const { from } of statement.origins) {
      const sharing = byOrigin.get(from) ?? [];
      sharing.push(statement);
      byOrigin.set(from, sharing);
    }
  }
  const byLine = new Map<number, string[]>();
  for (const remark of remarks) {
    const { from, message } = remark;
    // One statement of the source may have become many, of which a remark starts by naming one.
    const [subject] = message.split(" ", 1);
    const names = ({ from }: Statement) =>
      [` ${subject}: `, ` ${subject} = `, `cls.${subject},`].some((text) =>
        lines[from]?.includes(text),
      );
    const [closest] = (byOrigin.get(from) ?? comingFrom(statements, [remark])).toSorted(
      (a, b) =>
        Number(a.isBlock) - Number(b.isBlock) ||
        Number(names(b)) - Number(names(a)) ||
        a.origins.length - b.origins.length,
    );
    if (!closest) continue;
    const messages = byLine.get(closest.from) ?? [];
    if (!messages.includes(message)) messages.push(message);
    byLine.set(closest.from, messages);
  }
  return byLine;
}
