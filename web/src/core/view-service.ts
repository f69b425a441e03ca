// What the graphs, the figures, the check of values and the reducer ask of a worker. Only the worker
// loads this file, so the layout stays out of the page's own script.

import type {
  CheckOptions,
  Figures,
  ReduceCondition,
  Reduction,
  Run,
  ValueCheck,
} from "../../../wasm/src/index.ts";
import type { Side } from "../diff/align.ts";
import { SIGNS } from "../graph/labels.ts";
import { type Drawing, layOut } from "../graph/layout.ts";
import { type Place, sketchPair } from "../graph/sketch.ts";
import { CoreService, type Input } from "./service.ts";

export interface RunFigures {
  /** For each state; null for a file of a dump that cannot be read. */
  totals: (Omit<Figures, "storages"> | null)[];
  /** Of the state that was asked for. */
  storages: Figures["storages"];
}

export class ViewService extends CoreService {
  #figures = new WeakMap<Run, (Figures | null)[]>();

  /** Of the function called `name`, or where that is empty, of each side's main one. */
  graphs(
    input: Input,
    states: Record<Side, number>,
    name: string,
    place: Place | null,
  ): Record<Side, Drawing> {
    const run = this.run(input);
    const { before, after } = sketchPair(
      { before: run.graph(states.before, name), after: run.graph(states.after, name) },
      place,
    );
    return { before: layOut(before, SIGNS.before), after: layOut(after, SIGNS.after) };
  }

  figures(input: Input, state: number): RunFigures {
    const run = this.run(input);
    const all =
      this.#figures.get(run) ??
      Array.from({ length: run.steps.length + 1 }, (_, at) => figuresAt(run, at));
    this.#figures.set(run, all);
    return {
      totals: all.map((figures) => figures && { ...figures, storages: undefined }),
      storages: all[state]?.storages ?? [],
    };
  }

  check(input: Input, options: CheckOptions): ValueCheck {
    return this.run(input).check(options);
  }

  async reduce(
    input: Input,
    condition: ReduceCondition,
    tell: (soFar: Reduction | null) => unknown,
  ): Promise<Reduction> {
    // One round trip opens the callback's channel before the search blocks this thread.
    await tell(null);
    return this.run(input).reduce(condition, tell);
  }
}

function figuresAt(run: Run, state: number): Figures | null {
  try {
    return run.figures(state);
  } catch (error) {
    if (error instanceof WebAssembly.RuntimeError) throw error;
    return null;
  }
}
