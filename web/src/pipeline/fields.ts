// Converts between an argument as Python and what a person types in its field.

import type { ArgumentType } from "../../../wasm/src/types.ts";
import type { Value } from "./call.ts";

export interface FieldFormat {
  /** Null where the value is more than this format can show. */
  show(value: Value): string | null;
  /** Null where the typed text is no value. Whether it is Python is for the core to say. */
  read(typed: string): Value | null;
  expects: string;
}

export const asPython = (code: string): Value => ({ code, literal: null });

export const python: FieldFormat = {
  show: ({ code }) => code,
  read: (typed) => (typed.trim() === "" ? null : asPython(typed.trim())),
  expects: "one Python expression, with its brackets and quotes closed",
};

const integer: FieldFormat = {
  show: ({ code }) => integer.read(code)?.code ?? null,
  read: (typed) => (/^-?\d+$/.test(typed.trim()) ? asPython(BigInt(typed).toString()) : null),
  expects: "a whole number",
};

const text: FieldFormat = {
  show: ({ literal }) => (typeof literal === "string" && !/\p{Cc}/u.test(literal) ? literal : null),
  read: (typed) => ({ code: JSON.stringify(typed), literal: typed }),
  expects: "text, without quotes",
};

const names: FieldFormat = {
  show: ({ literal }) =>
    Array.isArray(literal) && literal.every((item) => /^[^,\s]+$/.test(item))
      ? literal.join(", ")
      : null,
  read(typed) {
    const literal = typed.match(/[^,\s]+/g) ?? [];
    return { code: `[${literal.map((item) => JSON.stringify(item)).join(", ")}]`, literal };
  },
  expects: "names with commas between them",
};

const FORMATS: Partial<Record<ArgumentType, FieldFormat>> = {
  int: integer,
  string: text,
  strings: names,
};

/** The type's own format where it can show the value, and plain Python otherwise. */
export function formatFor(type: ArgumentType, value: Value | undefined): FieldFormat {
  const format = FORMATS[type] ?? python;
  return !value || value.code === "None" || format.show(value) !== null ? format : python;
}
