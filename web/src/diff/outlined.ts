// A module's text together with what the core has found in it.

import type { Outline, Range } from "../../../wasm/src/index.ts";
import { type Lines, linesOf, type Row, type Section, type Side } from "./align.ts";

export interface TypePlace extends Range {
  /** Where its `: ` or ` -> ` starts; `from` for a type that is an operand. */
  lead: number;
  label: string;
}

export interface Mention extends Range {
  definition: number;
}

/** How many indices from 0 pass the test, which those after them fail. */
export function countWhile(length: number, passes: (index: number) => boolean): number {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The records of `width` numbers each whose first one lies in the range. */
function recordsIn(numbers: Uint32Array, width: number, { from, to }: Range) {
  const records: number[][] = [];
  const first = countWhile(numbers.length / width, (at) => (numbers[at * width] as number) < from);
  for (let at = first * width; (numbers[at] ?? to) < to; at += width) {
    records.push([...numbers.subarray(at, at + width)]);
  }
  return records;
}

export const typesIn = ({ types, labels }: Outline, range: Range): TypePlace[] =>
  recordsIn(types, 4, range).map(([lead = 0, from = 0, to = 0, label = 0]) => ({
    lead,
    from,
    to,
    label: labels[label] ?? "",
  }));

export const mentionsIn = ({ mentions }: Outline, range: Range): Mention[] =>
  recordsIn(mentions, 3, range).map(([from = 0, to = 0, definition = 0]) => ({
    from,
    to,
    definition,
  }));

export class Outlined {
  readonly lines: string[];
  /** The head of the module, then each function with the blank lines after it. */
  readonly sections: Section[];
  #starts: number[] = [0];

  constructor(
    readonly text: string,
    readonly outline: Outline,
  ) {
    this.lines = linesOf(text);
    for (const line of this.lines) this.#starts.push((this.#starts.at(-1) ?? 0) + line.length + 1);
    const firsts = [...outline.functions.map(({ from }) => this.lineAt(from)), this.lines.length];
    this.sections = [
      { key: "", from: 0, to: firsts[0] as number },
      ...outline.functions.map(({ name, isPrimFunc }, index) => ({
        key: `${isPrimFunc} ${name}`,
        name,
        from: firsts[index] as number,
        to: firsts[index + 1] as number,
      })),
    ];
  }

  lineAt(offset: number): number {
    return countWhile(this.lines.length, (line) => (this.#starts[line] as number) <= offset) - 1;
  }

  linesAround({ from, to }: Range): Lines {
    return { from: this.lineAt(from), to: this.lineAt(to - 1) + 1 };
  }

  rangeOfLine(line: number): Range {
    return { from: this.#starts[line] ?? 0, to: (this.#starts[line + 1] ?? 1) - 1 };
  }

  functionNamed(name: string) {
    return this.outline.functions.find((candidate) => candidate.name === name);
  }
}

/** The types on a line that a chip may stand for: all but those that have been replaced by others. */
export function typesToFold(
  modules: Record<Side, Outlined>,
  rows: Row[],
  side: Side,
  line: number,
): TypePlace[] {
  const typesOn = (own: Side, at: number) =>
    typesIn(modules[own].outline, modules[own].rangeOfLine(at)).map((type) => ({
      ...type,
      text: modules[own].text.slice(type.from, type.to),
    }));
  const types = typesOn(side, line);
  const foldable = types.filter(({ label }) => label !== "");
  const row = rows[countWhile(rows.length, (at) => (rows[at] as Row)[side].to <= line)];
  if (row?.kind !== "edited") return foldable;
  const other = side === "before" ? "after" : "before";
  const theirs = new Set(typesOn(other, row[other].from).map(({ text }) => text));
  const ours = new Set(types.map(({ text }) => text));
  const isReplacing = [...theirs].some((text) => !ours.has(text));
  return isReplacing ? foldable.filter(({ text }) => theirs.has(text)) : foldable;
}
