// Where the functions, types and names are in the text of a module.

import type { Bindings } from "#relax-core";
import type { Language, Range } from "./types.ts";

export interface OutlinedFunction extends Range {
  name: string;
  isPrimFunc: boolean;
  /** Inside the brackets. */
  parameters: Range & { count: number };
}

/** All is in the order of the text. A model has too many types and names for an object each. */
export interface Outline {
  functions: OutlinedFunction[];
  /**
   * Four numbers for each type: where its `: ` or ` -> ` starts, its `from`, its `to`, and an index
   * into `labels`. The first two are equal for a type that is an operand.
   */
  types: Uint32Array;
  /** Such as `f32[8,64]`; empty for a type that is short already. */
  labels: string[];
  /** Three numbers for each name that the text defines: its `from`, its `to`, and its definition's `from`. */
  mentions: Uint32Array;
}

export interface OutlineOptions {
  /** By default Relax. */
  language?: Language;
  /** Fills `mentions`. */
  mentions?: boolean;
}

const FUNCTION_NUMBERS = 6;

export function outlineWith(bindings: Bindings, text: string, options: OutlineOptions): Outline {
  const bytes = new TextEncoder().encode(text);
  const { texts, functions, types, mentions } = bindings.outline(
    bytes,
    bytes.length === text.length,
    options.language === "relay",
    options.mentions ?? false,
  );
  const { names, labels }: Record<"names" | "labels", string[]> = JSON.parse(texts);
  const functionAt = (name: string, index: number): OutlinedFunction => {
    const number = (offset: number) => functions[index * FUNCTION_NUMBERS + offset] as number;
    const parameters = { from: number(2), to: number(3), count: number(4) };
    return { name, from: number(0), to: number(1), parameters, isPrimFunc: number(5) === 1 };
  };
  return { functions: names.map(functionAt), types, labels, mentions };
}
