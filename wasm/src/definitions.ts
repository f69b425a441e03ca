// A program's own passes and callbacks, which pipeline text then uses by name.

import { mapDataflowBlocks, mapFunctions } from "./script-parts.ts";

/** A Relax expression. Types and attributes are as TVMScript prints them. */
export interface Expression {
  type: string;
  isConstant: boolean;
  /** Of a tensor; a symbolic size is a string. */
  shape?: (number | string)[];
  dtype?: string;
  /** Of a variable. */
  name?: string;
  /** Of a call. The operator is named as in patterns: `relax.add`. */
  operator?: string;
  args?: Expression[];
  attrs?: Record<string, string>;
}

export interface PatternMatch {
  matched: Expression;
  annotated: Record<string, Expression>;
  bindings: { name: string; value: Expression }[];
  /** For each variable that the match binds or uses, the variables whose values use it. */
  users: Record<string, string[]>;
}

export interface PassOptions {
  /** A `Sequential` skips the pass where its `PassContext` has a lower level. By default 0. */
  optLevel?: number;
  /** The names of passes that a `Sequential` runs just before this one. */
  required?: string[];
}

type TextTransform = (text: string) => string;

export type Definition =
  | ({ modulePass: TextTransform } & PassOptions)
  | ({ functionPass: TextTransform } & PassOptions)
  | ({ dataflowBlockPass: TextTransform } & PassOptions)
  /** For `UpdateParamStructInfo`: a parameter's new type, or null to leave it. */
  | { paramType: (parameter: Expression) => string | null }
  /** For `LegalizeOps`: a `@T.prim_func` over the call's tensors and results, or null. */
  | { lowering: (call: Expression) => string | null }
  /** For `ConvertLayout`: the layouts that this call wants, by operator. */
  | { layouts: (call: Expression) => Record<string, string[]> }
  | { patternCheck: (match: PatternMatch) => boolean }
  | { patternAttrs: (match: PatternMatch) => Record<string, string> }
  /** For `CombineParallelMatmul`: whether these products become one. */
  | {
      combineCheck: (products: {
        input: Expression;
        weights: Expression[];
        biases: Expression[];
      }) => boolean;
    }
  /** For `RunCodegen`, under the name `relax.ext.NAME`. What it returns is the step's `printed`. */
  | { backend: (region: { text: string; options: Record<string, string> }) => string }
  /** For `OutlineCompilerFunctions`: the global name of a Relay function. */
  | { functionName: TextTransform };

interface Prepared {
  entry: { name: string; kind: string } & PassOptions;
  call: (argument: never) => unknown;
}

// JSON can hold half of a character, which the core cannot read.
const isText = (value: unknown): boolean =>
  typeof value === "string" && !/\p{Surrogate}/u.test(value);
const isTableOf = (isItem: (item: unknown) => boolean) => (value: unknown) =>
  value?.constructor === Object &&
  Object.entries(value).every(([key, item]) => isText(key) && isItem(item));
const isTexts = (value: unknown): boolean => Array.isArray(value) && value.every(isText);
const isTextOrNull = (value: unknown): boolean => value === null || isText(value);

const RESULTS: Record<string, [wanted: string, fits: (value: unknown) => boolean]> = {
  modulePass: ["a string", isText],
  functionPass: ["a string", isText],
  dataflowBlockPass: ["a string", isText],
  paramType: ["a string or null", isTextOrNull],
  lowering: ["a string or null", isTextOrNull],
  layouts: ["an object of lists of strings", isTableOf(isTexts)],
  patternCheck: ["a boolean", (value) => typeof value === "boolean"],
  patternAttrs: ["an object of strings", isTableOf(isText)],
  combineCheck: ["a boolean", (value) => typeof value === "boolean"],
  backend: ["a string", isText],
  functionName: ["a string", isText],
};

const PARTS: Record<string, (module: string, change: TextTransform) => string> = {
  modulePass: (module, change) => change(module),
  functionPass: mapFunctions,
  dataflowBlockPass: mapDataflowBlocks,
};

function prepare(name: string, definition: Definition): Prepared {
  const members: Record<string, unknown> = { ...definition };
  const [kind, result] = Object.entries(RESULTS).find(([key]) => key in members) ?? [];
  const callback = members[kind ?? ""];
  if (!kind || !result || typeof callback !== "function" || !isText(name)) {
    throw new TypeError(`${name} needs a function as one of ${Object.keys(RESULTS).join(", ")}`);
  }
  const [wanted, fits] = result;
  const call = (argument: unknown) => {
    const value = callback(argument);
    if (!fits(value)) throw new TypeError(`it must return ${wanted}`);
    return value;
  };
  const mapParts = PARTS[kind];
  if (!mapParts) return { entry: { name, kind }, call };

  const { optLevel = 0, required = [] } = definition as PassOptions;
  if (!Number.isSafeInteger(optLevel) || !isTexts(required)) {
    throw new TypeError(`${name} needs a whole optLevel, and a list of names as required`);
  }
  return {
    entry: { name, kind: "pass", optLevel, required },
    call: (module: string) => mapParts(module, call),
  };
}

/** What the core takes: a list of the names, and one function that calls any of them. */
export function forCore(definitions: Record<string, Definition>) {
  const prepared = new Map(
    Object.entries(definitions).map(([name, each]) => [name, prepare(name, each)]),
  );
  return {
    listing: JSON.stringify([...prepared.values()].map(({ entry }) => entry)),
    // An exception must not unwind through the core, so it becomes the step's error.
    invoke(name: string, argument: string): string {
      try {
        return JSON.stringify({ value: prepared.get(name)?.call(JSON.parse(argument) as never) });
      } catch (error) {
        return JSON.stringify({ error: String(error).replace(/\p{Surrogate}/gu, "\uFFFD") });
      }
    },
  };
}
