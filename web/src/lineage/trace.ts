// Which lines of the source and of the two panes came from which ranges of the source.

import type { PrintedModule, Range, Run } from "../../../wasm/src/index.ts";
import { type Lines, lineCount, type Side, sectionsOf } from "../diff/align.ts";
import { isSelected } from "./selection.ts";

export type Listing = Side | "source";

/** A binding or a kernel's block. */
export interface Statement extends Lines {
  origins: Range[];
  isBlock: boolean;
}

export type Trace = Record<Listing, Statement[]>;

export const holdsLine = ({ from, to }: Lines, line: number) => from <= line && line < to;

function statementsOf({ text, spans }: PrintedModule): Statement[] {
  const breaks = Array.from(text.matchAll(/\n/g), ({ index }) => index);
  const lineAt = (offset: number) => {
    let [low, high] = [0, breaks.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((breaks[middle] as number) < offset) low = middle + 1;
      else high = middle;
    }
    return low;
  };
  return spans
    .filter(({ origins }) => origins.length > 0)
    .map(({ from, to, origins }) => ({
      from: lineAt(from),
      to: lineAt(to - 1) + 1,
      origins,
      isBlock: text.startsWith("with ", from),
    }))
    .sort((a, b) => a.from - b.from);
}

/** Lines are counted as the pane shows them, which is one function alone unless `only` is empty. */
export function printedStatements(printed: PrintedModule, only: string): Statement[] {
  const statements = statementsOf(printed);
  if (only === "") return statements;
  const shown = sectionsOf(printed.text.split("\n")).find(({ name }) => name === only);
  if (!shown) return [];
  return statements
    .filter(({ from }) => holdsLine(shown, from))
    .map((own) => ({ ...own, from: own.from - shown.from, to: own.to - shown.from }));
}

/** Every range of the source that something printed came from, as its own origin. */
export function sourceStatements(text: string, printed: PrintedModule[]): Statement[] {
  const origins = printed.flatMap(({ spans }) => spans.flatMap((span) => span.origins));
  const distinct = new Map(origins.map((origin) => [`${origin.from} ${origin.to}`, origin]));
  const spans = [...distinct.values()].map((origin) => ({ ...origin, origins: [origin] }));
  return statementsOf({ text, spans });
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
