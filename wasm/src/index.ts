import instantiate, { type BoundRun } from "#relax-core";
import { type CheckOptions, checkOptionsText, type ValueCheck } from "./check.ts";
import type {
  Diagnostic,
  Dialect,
  OperatorInfo,
  PassInfo,
  PrintedModule,
  PrintOptions,
  RunSummary,
} from "./types.ts";

export type { CheckedState, CheckOptions, ValueCheck } from "./check.ts";
export type * from "./types.ts";

export const DIALECTS: readonly Dialect[] = ["0.22", "0.23", "0.24", "0.25", "0.26", "0.27"];

export interface LoadOptions {
  /** Where `relax-core.wasm` is, or its bytes. By default it is beside `relax-core.mjs`. */
  wasm?: string | ArrayBuffer | Uint8Array;
}

export interface Core {
  readonly passes: PassInfo[];
  readonly operators: OperatorInfo[];
  /** The size of the largest module that `run` reads, in UTF-8. */
  readonly maxInputBytes: number;
  /** Reads both texts and runs the pipeline. Bad input gives diagnostics, not an exception. */
  run(moduleText: string, pipelineText: string): Run;
}

export interface Run extends RunSummary {
  /** State 0 is the input as parsed and state k follows step k. The default is the last. */
  print(state?: number, options?: PrintOptions): PrintedModule;
  /** Runs the module in every state on the same inputs, and compares each with the last. */
  check(options?: CheckOptions): ValueCheck;
  /** Frees the run's modules, which the garbage collector cannot see. */
  dispose(): void;
}

export async function loadCore({ wasm }: LoadOptions = {}): Promise<Core> {
  // Even with the bytes, Emscripten would resolve the file's URL, which throws in a Blob's worker.
  const source = typeof wasm === "string" ? { locateFile: () => wasm } : { wasmBinary: wasm };
  const bindings = await instantiate(wasm ? { locateFile: () => "", ...source } : {});
  return {
    passes: JSON.parse(bindings.listPasses()),
    operators: JSON.parse(bindings.listOperators()),
    maxInputBytes: bindings.maxInputBytes(),
    run: (moduleText, pipelineText) => wrapRun(new bindings.Run(moduleText, pipelineText)),
  };
}

function wrapRun(bound: BoundRun): Run {
  const summary: RunSummary = JSON.parse(bound.summary());
  const lastState = summary.steps.length;
  let disposed = false;
  return {
    ...summary,
    print(
      state = lastState,
      { showMeta = false, origins = false, dialect = summary.dialect } = {},
    ) {
      if (disposed) throw new Error("this run has been disposed");
      if (!summary.ok) throw new Error("the input could not be read; see the run's diagnostics");
      if (!Number.isInteger(state) || state < 0 || state > lastState) {
        throw new RangeError(`there is no state ${state}; this run has states 0 to ${lastState}`);
      }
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
    dispose() {
      if (!disposed) bound.delete();
      disposed = true;
    },
  };
}
