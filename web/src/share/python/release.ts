import type { Step } from "../../../../wasm/src/types.ts";
import type { RecordedModule, RunRecord } from "./record.ts";

/** The parts of a script that differ from one release of TVM to the next. */
export interface Release {
  heading: string;
  /** What `code`, the rest of the script, needs. */
  imports(code: string): string;
  /** Statements that end by giving `variable` the `value`, in which `Module` is the printed one. */
  module(printed: RecordedModule, variable: string, value: string, lacks: Set<string>): string;
  /** The functions of our own that `steps` call. */
  helpers(steps: string): string[];
  /** `home` is its package in TVM 0.25. */
  passName(name: string, home?: string): string;
  /** Why the script must leave the step out, if it must. */
  refusal(step: Step, record: RunRecord): string | undefined;
  print(showMeta: boolean): string;
}

/** Those of `definitions` that `code` calls by their bare names. */
export const calledIn = (code: string, definitions: Record<string, string>) =>
  Object.entries(definitions).flatMap(([name, definition]) =>
    new RegExp(`(?<![\\w.])${name}\\(`).test(code) ? definition : [],
  );

/** Of several lines, which stay readable. */
export const pythonString = (text: string) =>
  `'''\\\n${text
    .trim()
    .replace(/\\|'(?='')/g, "\\$&")
    .replace(/[\r\0]/g, (key) => (key === "\r" ? "\\r" : "\\x00"))}\n'''`;
