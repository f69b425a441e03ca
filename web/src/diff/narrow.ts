// Leaves out of a printed module what the reader has chosen not to see.

import { sectionsOf } from "./align.ts";

export const functionNames = (text: string) =>
  sectionsOf(text.split("\n")).flatMap(({ name }) => name ?? []);

/** Empty where the module has no such function. */
export function onlyFunction(text: string, name: string): string {
  const lines = text.split("\n");
  const section = sectionsOf(lines).find((candidate) => candidate.name === name);
  if (!section) return "";
  const own = lines.slice(section.from, section.to);
  // Blank lines follow a function, and an unindented note on the constants may follow the last.
  // A Relay function ends at its brace.
  const length = own.indexOf("}") + 1 || own.findLastIndex((line) => line.startsWith(" ")) + 1;
  return `${own.slice(0, length).join("\n")}\n`;
}

/** The types of bindings, parameters and results. A type that is an operand, as `out_sinfo` is, stays. */
export function withoutAnnotations(text: string): string {
  return text.replace(/^ *(?:def [^(\n]+\(|[\p{ID_Continue}]+: ).*/gmu, (line) =>
    stripLine(line, /^ *def /.test(line) ? 1 : 0),
  );
}

/** As above for Relay, which prints a variable's type twice: after a colon, and in a comment. */
export function withoutRelayTypes(text: string): string {
  return text.replace(
    /("(?:[^"\\\n]|\\.)*")|: ([^%"*\n]+) \/\* ty=\2 \*\/| \/\* ty=.*? \*\/| -> [^%"*\n]+(?= \{$)/gm,
    "$1",
  );
}

const TOKENS = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|: | -> | = |:$|[^"']/gu;

/** An annotation starts at `depth` brackets, and runs to the next separator at that depth. */
function stripLine(line: string, depth: number): string {
  let kept = "";
  let open = 0;
  let hiddenAt: number | null = null;
  for (const [token] of line.matchAll(TOKENS)) {
    if (")]}".includes(token)) open--;
    const separates = token === "," || token === " = " || token === ":";
    if (hiddenAt !== null && (open < hiddenAt || (open === hiddenAt && separates))) hiddenAt = null;
    if ((token === ": " && open === depth) || (token === " -> " && open === 0)) hiddenAt ??= open;
    if (hiddenAt === null) kept += token;
    if ("([{".includes(token)) open++;
  }
  return kept;
}
