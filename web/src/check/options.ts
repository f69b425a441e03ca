// The check's inputs as they are typed, in the spelling of relax-opt's flags.

import type { CheckOptions } from "../../../wasm/src/check.ts";
import type { View } from "../state/view.ts";

export type TypedOptions = Pick<View, "seed" | "sizes" | "values">;

/** Throws an error whose message is for the user. */
export function readCheckOptions({ seed, sizes, values }: TypedOptions): CheckOptions {
  return {
    seed: wholeNumber(seed.trim() || "0", "the seed"),
    sizes: Object.fromEntries(
      assignments(sizes, "sizes are written as n=2, m=8").map(([name, text]) => [
        name,
        wholeNumber(text, `the size ${name}`),
      ]),
    ),
    values: Object.fromEntries(
      assignments(values, "values are written as x=1,2.5; y=0").map(([name, text]) => [
        name,
        numbers(text, name),
      ]),
    ),
  };
}

/** A name and its `=` start the next assignment, whatever separates the two. */
function assignments(text: string, help: string): [string, string][] {
  const [lead = "", ...parts] = text.split(/(?<![^\s,;])([^\s,;=]+)\s*=/);
  if (lead.trim() !== "") throw new Error(help);
  const found = new Map<string, string>();
  for (let at = 0; at < parts.length; at += 2) {
    const [name = "", value = ""] = parts.slice(at, at + 2);
    if (found.has(name)) throw new Error(`${name} is given twice`);
    const words = value.split(/[\s,;]+/).filter(Boolean);
    found.set(name, words.join(","));
  }
  return [...found];
}

function wholeNumber(text: string, subject: string): number {
  if (/^\d+$/.test(text) && Number(text) < 2 ** 32) return Number(text);
  throw new Error(`${subject} must be a whole number from 0 to 4,294,967,295, but is "${text}"`);
}

function numbers(text: string, name: string): number[] {
  return text.split(",").map((word) => {
    if (word === "True" || word === "False") return Number(word === "True");
    if (word !== "" && Number.isFinite(Number(word))) return Number(word);
    throw new Error(`the values of ${name} must be finite numbers, but one is "${word}"`);
  });
}
