import instantiate, { type BoundRun } from "#relax-core";
import { type CheckOptions, checkOptionsText, type ValueCheck } from "./check.ts";
import { type Definition, forCore } from "./definitions.ts";
import { conditionText, type ReduceCondition, type Reduction } from "./reduce.ts";
import {
  DIALECTS,
  type Diagnostic,
  type OperatorInfo,
  type PassInfo,
  type PrintedModule,
  type PrintOptions,
  type RunSummary,
} from "./types.ts";
import type { Figures, Graph } from "./views.ts";

export type { CheckedState, CheckOptions, ValueCheck } from "./check.ts";
export type { Definition, Expression, PassOptions, PatternMatch } from "./definitions.ts";
export type { ReduceCondition, Reduction } from "./reduce.ts";
export type * from "./types.ts";
export type * from "./views.ts";

export { DIALECTS };

export interface LoadOptions {
  /** Where `relax-core.wasm` is, or its bytes. By default, the file that came with this one. */
  wasm?: string | ArrayBuffer | Uint8Array;
}

export interface RunOptions {
  /** Which of a script's modules is read; by default the one that it transforms. */
  module?: string;
  /** Passes and callbacks of your own, by the names that the pipeline uses for them. */
  define?: Record<string, Definition>;
}

export interface Core {
  readonly passes: PassInfo[];
  readonly operators: OperatorInfo[];
  /** The size of the largest module that `run` reads, in UTF-8. */
  readonly maxInputBytes: number;
  /** Reads both texts and runs the pipeline. Bad input gives diagnostics, not an exception. */
  run(moduleText: string, pipelineText: string, options?: RunOptions): Run;
}

export interface Run extends RunSummary {
  /** State 0 is the input as parsed and state k follows step k. The default is the last. */
  print(state?: number, options?: PrintOptions): PrintedModule;
  /** Runs the module in every state on the same inputs, and compares each with the last. */
  check(options?: CheckOptions): ValueCheck;
  /** The dataflow graph of a Relax function; by default of main. Empty for a name that is none. */
  graph(state?: number, functionName?: string): Graph;
  figures(state?: number): Figures;
  /**
   * Shrinks the module and the pipeline while `condition` holds. Throws if it does not at the start.
   * `onProgress` follows each test, and stops the search by returning false.
   */
  reduce(condition: ReduceCondition, onProgress?: (soFar: Reduction) => unknown): Reduction;
  /** Frees the run's modules, which the garbage collector cannot see. */
  dispose(): void;
}

export async function loadCore({ wasm }: LoadOptions = {}): Promise<Core> {
  // Even with the bytes, Emscripten would resolve the file's URL, which throws in a Blob's worker.
  const source = typeof wasm === "string" ? { locateFile: () => wasm } : { wasmBinary: wasm };
  const bindings = await instantiate(wasm ? { locateFile: () => "", ...source } : {});
  let isRunning = false;
  return {
    passes: JSON.parse(bindings.listPasses()),
    operators: JSON.parse(bindings.listOperators()),
    maxInputBytes: bindings.maxInputBytes(),
    run(moduleText, pipelineText, { module = "", define = {} } = {}) {
      const { listing, invoke } = forCore(define);
      // Embind keeps one list of arguments for each function, so a nested call would free them twice.
      if (isRunning) throw new Error("a callback cannot call run on its own core; load a second");
      isRunning = true;
      try {
        return wrapRun(new bindings.Run(moduleText, pipelineText, module, listing, invoke));
      } finally {
        isRunning = false;
      }
    },
  };
}

function valueIn<Value>(answer: string): Value {
  const { value, error } = JSON.parse(answer);
  if (error !== undefined) throw new Error(error);
  return value;
}

function wrapRun(bound: BoundRun): Run {
  const summary: RunSummary = JSON.parse(bound.summary());
  const lastState = summary.steps.length;
  let disposed = false;
  function checkState(state: number): void {
    if (disposed) throw new Error("this run has been disposed");
    if (!summary.ok) throw new Error("the input could not be read; see the run's diagnostics");
    if (!Number.isInteger(state) || state < 0 || state > lastState) {
      throw new RangeError(`there is no state ${state}; this run has states 0 to ${lastState}`);
    }
  }
  function checkRelaxState(state: number): void {
    checkState(state);
    if (summary.language !== "relax") throw new Error("this is not supported for Relay");
  }
  return {
    ...summary,
    print(
      state = lastState,
      { showMeta = false, origins = false, dialect = summary.dialect } = {},
    ) {
      checkState(state);
      if (!DIALECTS.includes(dialect)) {
        throw new RangeError(`there is no dialect ${dialect}; there are ${DIALECTS.join(", ")}`);
      }
      const text = bound.text(state, showMeta, dialect);
      const [error]: Diagnostic[] = JSON.parse(bound.printErrors());
      const spans = origins ? JSON.parse(bound.spans(state, showMeta, dialect)) : [];
      return error ? { text, spans, error } : { text, spans };
    },
    check(options = {}) {
      if (disposed) throw new Error("this run has been disposed");
      return JSON.parse(bound.check(checkOptionsText(options)));
    },
    graph(state = lastState, functionName = "") {
      checkRelaxState(state);
      return valueIn(bound.graph(state, functionName));
    },
    figures(state = lastState) {
      checkRelaxState(state);
      return JSON.parse(bound.figures(state));
    },
    reduce(condition, onProgress) {
      checkRelaxState(0);
      // An exception must not unwind through the core, so it stops the search and is thrown after.
      const thrown: unknown[] = [];
      const answer = bound.reduce(conditionText(condition), (soFar) => {
        try {
          return onProgress?.(JSON.parse(soFar)) !== false;
        } catch (error) {
          thrown.push(error);
          return false;
        }
      });
      if (thrown.length > 0) throw thrown[0];
      return valueIn(answer);
    },
    dispose() {
      if (!disposed) bound.delete();
      disposed = true;
    },
  };
}
