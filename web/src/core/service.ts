// What the page asks of the worker. Every request carries its input, so a new worker can answer
// whatever the one it replaced could.

import type { Core, OperatorInfo, PassInfo, Run, RunSummary } from "../../../wasm/src/index.ts";
import { fingerprint } from "../../../wasm/src/link/workspace.ts";
import { alignModules, type Row, type Side } from "../diff/align.ts";
import {
  functionNames,
  onlyFunction,
  withoutAnnotations,
  withoutRelayTypes,
} from "../diff/narrow.ts";
import type { View } from "../state/view.ts";

export interface Input {
  module: string;
  passes: string;
}

export interface Catalogue {
  passes: PassInfo[];
  operators: OperatorInfo[];
}

export type Display = Pick<View, "showMeta" | "only" | "hideTypes" | "asWritten">;

export interface Comparison {
  /** As shown, which may leave out functions and types. */
  before: string;
  after: string;
  rows: Row[];
  /** With nothing left out, so that what is copied can be read back. */
  whole: Record<Side, string>;
  /** On either side. */
  functions: string[];
  isBeforeAsWritten: boolean;
}

export const sameInput = (a: Input, b: Input) => a.module === b.module && a.passes === b.passes;

export class CoreService {
  #core: Core;
  #lastGood?: { input: Input; run: Run };
  #fingerprints = new WeakMap<Run, string>();

  constructor(core: Core) {
    this.#core = core;
  }

  catalogue(): Catalogue {
    const { passes, operators } = this.#core;
    return { passes, operators };
  }

  summarize(input: Input): RunSummary & { fingerprint: string } {
    const run = this.#run(input);
    const { ok, language, dialect, script, diagnostics, steps } = run;
    const succeeded = ok && steps.every(({ status }) => status !== "failed");
    const known = this.#fingerprints.get(run) ?? fingerprint(succeeded ? run.print().text : null);
    this.#fingerprints.set(run, known);
    return { ok, language, dialect, script, diagnostics, steps, fingerprint: known };
  }

  compare(input: Input, beforeState: number, afterState: number, display: Display): Comparison {
    const { showMeta, only, hideTypes, asWritten } = display;
    const run = this.#run(input);
    const isBeforeAsWritten = asWritten && beforeState === 0;
    const whole = {
      before: isBeforeAsWritten ? input.module : run.print(beforeState, { showMeta }).text,
      after: run.print(afterState, { showMeta }).text,
    };
    const narrow = (printed: string) => {
      const text = only === "" ? printed : onlyFunction(printed, only);
      if (!hideTypes) return text;
      return run.language === "relay" ? withoutRelayTypes(text) : withoutAnnotations(text);
    };
    // Narrowing relies on the printer's layout, which the source need not have.
    const before = isBeforeAsWritten ? whole.before : narrow(whole.before);
    const after = narrow(whole.after);
    const functions = [...new Set([whole.before, whole.after].flatMap(functionNames))].sort();
    return {
      before,
      after,
      rows: alignModules(before, after),
      whole,
      functions,
      isBeforeAsWritten,
    };
  }

  #run(input: Input): Run {
    if (this.#lastGood && sameInput(this.#lastGood.input, input)) return this.#lastGood.run;
    const run = this.#core.run(input.module, input.passes);
    if (run.ok) {
      this.#lastGood?.run.dispose();
      this.#lastGood = { input, run };
    } else {
      run.dispose();
    }
    return run;
  }
}
