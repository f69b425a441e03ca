// Converts between an argument as Python and what a person types in its field.

import type { ArgumentType } from "../../../wasm/src/types.ts";
import { parseExpression, partsOf } from "./syntax.ts";

export interface FieldFormat {
  /** Null where the code is more than this format can show. */
  show(code: string): string | null;
  /** Null where the typed text is not yet a value. */
  read(typed: string): string | null;
  expects: string;
}

const python: FieldFormat = {
  show: (code) => code,
  read(typed) {
    const code = typed.trim();
    return parseExpression(code) ? code : null;
  },
  expects: "one Python expression, with its brackets and quotes closed",
};

const integer: FieldFormat = {
  show: (code) => integer.read(code),
  read: (typed) => (/^-?\d+$/.test(typed.trim()) ? BigInt(typed).toString() : null),
  expects: "a whole number",
};

const text: FieldFormat = {
  show(code) {
    const raw = /^r(["'])((?:(?!\1).)*)\1$/.exec(code);
    if (raw) return raw[2] ?? "";
    const quoted = /^(["'])((?:(?!\1)[^\\\n]|\\["'\\])*)\1$/.exec(code);
    return quoted?.[2]?.replace(/\\(.)/g, "$1") ?? null;
  },
  read: (typed) => JSON.stringify(typed),
  expects: "text, without quotes",
};

const names: FieldFormat = {
  show(code) {
    const list = parseExpression(code);
    if (list?.name !== "ArrayExpression") return null;
    const items = partsOf(list).map(({ from, to }) => text.show(code.slice(from, to)));
    return items.every((item) => item && !/[,\s]/.test(item)) ? items.join(", ") : null;
  },
  read: (typed) => `[${(typed.match(/[^,\s]+/g) ?? []).map(text.read).join(", ")}]`,
  expects: "names with commas between them",
};

const FORMATS: Partial<Record<ArgumentType, FieldFormat>> = {
  int: integer,
  string: text,
  strings: names,
};

/** The type's own format where it can show the code, and plain Python otherwise. */
export function formatFor(type: ArgumentType, code: string | null): FieldFormat {
  const format = FORMATS[type] ?? python;
  return code === null || code === "None" || format.show(code) !== null ? format : python;
}
