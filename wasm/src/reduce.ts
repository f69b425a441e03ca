import { type CheckOptions, checkOptionsText } from "./check.ts";

/** What must stay true while a module and its pipeline shrink. */
export type ReduceCondition =
  | { keep: "error" | "ill-formed" }
  | { keep: "values"; check?: CheckOptions }
  | { keep: "text"; text: string };

export interface Reduction {
  module: string;
  pipeline: string;
  bindings: number;
  passes: number;
  /** How many candidates have been tried. */
  tests: number;
}

export function conditionText(condition: ReduceCondition): string {
  switch (condition.keep) {
    case "error":
    case "ill-formed":
      return JSON.stringify({ keep: condition.keep });
    case "values":
      return `{"keep": "values", "check": ${checkOptionsText(condition.check ?? {})}}`;
    case "text":
      return JSON.stringify({
        keep: "text",
        text: condition.text.replace(/\p{Surrogate}/gu, "\uFFFD"),
      });
    default:
      throw new RangeError(`keep is "error", "ill-formed", "values" or "text"`);
  }
}
