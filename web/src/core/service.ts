// What the page asks of the worker. Every request carries its input, so a new worker can answer
// whatever the one it replaced could.

import type { Core, PassInfo, Run, RunSummary } from "../../../wasm/src/index.ts";
import { fingerprint } from "../../../wasm/src/link/workspace.ts";
import { alignModules, type Row } from "../diff/align.ts";

export interface Input {
  module: string;
  passes: string;
}

export interface Catalogue {
  passes: PassInfo[];
  maxInputBytes: number;
}

export interface Comparison {
  before: string;
  after: string;
  rows: Row[];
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
    return { passes: this.#core.passes, maxInputBytes: this.#core.maxInputBytes };
  }

  summarize(input: Input): RunSummary & { fingerprint: string } {
    const run = this.#run(input);
    const { ok, diagnostics, steps } = run;
    const succeeded = ok && steps.every(({ status }) => status !== "failed");
    const known = this.#fingerprints.get(run) ?? fingerprint(succeeded ? run.print().text : null);
    this.#fingerprints.set(run, known);
    return { ok, diagnostics, steps, fingerprint: known };
  }

  compare(input: Input, beforeState: number, afterState: number, showMeta: boolean): Comparison {
    const run = this.#run(input);
    const before = run.print(beforeState, { showMeta }).text;
    const after = run.print(afterState, { showMeta }).text;
    return { before, after, rows: alignModules(before, after) };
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
