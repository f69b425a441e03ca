import type { Diagnostic } from "./types.ts";

export interface CheckOptions {
  /** The function to follow; by default every public Relax function. */
  entry?: string;
  /** Chooses the random inputs, which are drawn to suit the function; by default 0. */
  seed?: number;
  /** The values of the parameters' symbolic sizes; by default 4 each. */
  sizes?: Record<string, number>;
  /** By a parameter's name, in place of random ones: all its elements, or one for all. */
  values?: Record<string, number[]>;
}

/** What a module computes, and how that compares with the module before it. */
export interface CheckedState {
  /** For the input, "same" means that it ran. */
  verdict: "same" | "not comparable" | "differs";
  /** What differs, or why nothing can be said. */
  reason: string;
  /** Where a function stopped, if one did. */
  diagnostics: Diagnostic[];
  /** Each function's outputs, as text. */
  outputs: string;
}

export interface ValueCheck {
  /** Of options that do not fit the module. There are then no states. */
  diagnostics: Diagnostic[];
  /** State 0 is the input, and state k follows step k. */
  states: CheckedState[];
  stepsCompared: number;
  /** The first state that differs. */
  firstDifference: number | null;
}

/** As the core reads them: it trusts what it is sent. */
export function checkOptionsText({
  entry,
  seed = 0,
  sizes = {},
  values = {},
}: CheckOptions): string {
  for (const number of [seed, ...Object.values(sizes)]) {
    if (number !== number >>> 0) {
      throw new RangeError(`a seed or a size is a whole number below 2 ** 32, but got ${number}`);
    }
  }
  for (const [name, numbers] of Object.entries(values)) {
    if (!numbers.every(Number.isFinite)) throw new RangeError(`${name} needs finite numbers`);
  }
  for (const name of [entry ?? "", ...Object.keys(sizes), ...Object.keys(values)]) {
    if (/\p{Surrogate}/u.test(name)) throw new RangeError("a name has half of a character");
  }
  return JSON.stringify({ entry, seed, sizes, values });
}
