// Which lines of the source and of the two panes came from which ranges of the source.

import type { PrintedSpan, Range, Run } from "../../../wasm/src/index.ts";
import { holdsLine, type Lines, lineCount, type Side } from "../diff/align.ts";
import { countWhile, type Outlined } from "../diff/outlined.ts";
import { isSelected } from "./selection.ts";

export type Listing = Side | "source";

/** A binding or a kernel's block. */
export interface Statement extends Lines {
  origins: Range[];
  isBlock: boolean;
}

export type Trace = Record<Listing, Statement[]>;

export function statementsOf(module: Outlined, spans: PrintedSpan[]): Statement[] {
  const { functions } = module.outline;
  const functionAt = (offset: number) =>
    functions[countWhile(functions.length, (at) => (functions[at]?.from ?? 0) <= offset) - 1];
  return spans
    .filter(({ origins }) => origins.length > 0)
    .map((span) => ({
      ...module.linesAround(span),
      origins: span.origins,
      isBlock: functionAt(span.from)?.isPrimFunc ?? false,
    }))
    .sort((a, b) => a.from - b.from);
}

/** Those of one function, with lines counted as in a pane that shows it alone. */
export function statementsIn(module: Outlined, name: string, all: Statement[]): Statement[] {
  const shown = module.sections.find((section) => section.name === name);
  if (!shown) return [];
  return all
    .filter(({ from }) => holdsLine(shown, from))
    .map((own) => ({ ...own, from: own.from - shown.from, to: own.to - shown.from }));
}

/** Every range of the source that one of the spans came from, as its own origin. */
export function sourceStatements(source: Outlined, spans: PrintedSpan[]): Statement[] {
  const origins = spans.flatMap((span) => span.origins);
  const distinct = new Map(origins.map((origin) => [`${origin.from} ${origin.to}`, origin]));
  return statementsOf(
    source,
    [...distinct.values()].map((origin) => ({ ...origin, origins: [origin] })),
  ).map((own) => (own.isBlock ? { ...own, to: endOfBody(source.lines, own) } : own));
}

/** The origin of a block that was written by hand is its heading alone. */
function endOfBody(lines: string[], { from, to }: Lines): number {
  const indentOf = (line = "") => line.search(/\S/);
  const heading = indentOf(lines[from]);
  let end = to;
  for (let at = to; at < lines.length; at++) {
    const indent = indentOf(lines[at]);
    if (indent > heading) end = at + 1;
    else if (indent >= 0) break;
  }
  return end;
}

/** Of the innermost statement on a line, since a branch or a block may hold others. */
export function originsAt(statements: Statement[], line: number): Range[] {
  const around = statements.filter((statement) => holdsLine(statement, line));
  const shortest = around.reduce((least, own) => Math.min(least, lineCount(own)), Infinity);
  return around.filter((own) => lineCount(own) === shortest).flatMap(({ origins }) => origins);
}

export const comingFrom = (statements: Statement[], selection: Range[] | null) =>
  statements.filter(({ origins }) => isSelected(origins, selection));

/** The index of the binding that is nearest to a line, or 0 where there are only blocks. */
export function nearestBinding(statements: Statement[], line: number): number {
  const distances = statements.map(({ from, isBlock }) =>
    isBlock ? Infinity : Math.abs(from - line),
  );
  return distances.indexOf(distances.reduce((least, own) => Math.min(least, own), Infinity));
}

/** The first step from `first` on that changes the text of what came from the selection. */
export function nextChange(run: Run, first: number, selection: Range[]): number | null {
  const textIn = (state: number) => {
    const { text, spans } = run.print(state, { origins: true });
    return spans
      .filter(({ origins }) => isSelected(origins, selection))
      .map(({ from, to }) => text.slice(from, to).replace(/\n +/g, "\n"))
      .sort()
      .join("\n");
  };
  const start = textIn(first);
  const step = run.steps.findIndex(
    ({ status }, step) => step >= first && status === "changed" && textIn(step + 1) !== start,
  );
  return step < 0 ? null : step;
}
