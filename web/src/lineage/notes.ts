// Puts what a pass said about a statement at that statement's line.

import type { Diagnostic } from "../../../wasm/src/index.ts";
import { mentionsIn, type Outlined } from "../diff/outlined.ts";
import { comingFrom, type Statement } from "./trace.ts";

export interface Note {
  diagnostic: Diagnostic;
  /** Of Before, which is the module that the pass saw. Null for one about no line that is shown. */
  line: number | null;
}

/** Why a step did nothing, or failed, is told without being asked for. */
export const isNote = ({ severity, code }: Diagnostic) => severity !== "error" && code !== "idle";

/** `statements` are in `module`, whose outline must have its mentions. */
export function placeNotes(
  statements: Statement[],
  module: Outlined,
  diagnostics: Diagnostic[],
): Note[] {
  const byOrigin = new Map<number, Statement[]>();
  for (const statement of statements) {
    for (const { from } of statement.origins) {
      const sharing = byOrigin.get(from) ?? [];
      sharing.push(statement);
      byOrigin.set(from, sharing);
    }
  }
  const lineOf = (diagnostic: Diagnostic) => {
    if (diagnostic.source !== "module") return null;
    // The variable that a statement binds, and then the function that it calls, come first in it.
    const names = ({ from }: Statement) =>
      mentionsIn(module.outline, module.rangeOfLine(from))
        .slice(0, 2)
        .findIndex((name) => module.text.slice(name.from, name.to) === diagnostic.subject);
    const rank = (statement: Statement) => (names(statement) + 3) % 3;
    const candidates = byOrigin.get(diagnostic.from) ?? comingFrom(statements, [diagnostic]);
    const [closest] = candidates.toSorted(
      (a, b) =>
        Number(a.isBlock) - Number(b.isBlock) ||
        rank(a) - rank(b) ||
        a.origins.length - b.origins.length,
    );
    return closest?.from ?? null;
  };
  return diagnostics.map((diagnostic) => ({ diagnostic, line: lineOf(diagnostic) }));
}
