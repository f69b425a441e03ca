// The worker's answers about schedules.

import type { Core, Dialect, Offers, Run, VisitOrder } from "../../../wasm/src/index.ts";
import { bothSides, type Side } from "../diff/align.ts";
import {
  NEW_VARIABLE,
  type RanPipeline,
  type Slot,
  slotAt,
  withTrace,
} from "../pipeline/scheduling.ts";

/** A line of a printed PrimFunc, whose decorator is line 0. */
export interface FunctionLine {
  function: string;
  line: number;
}

export interface PlacedOffers extends Offers {
  /** The pipeline that runs, which may be a script's own. */
  text: string;
  /** Null where no line can be written at this step. */
  slot: Slot | null;
}

function ranPipeline(core: Core, run: Run, passes: string): RanPipeline | null {
  const text = run.script.runsPipeline ? run.script.pipeline : passes;
  const { listing } = core.listPipeline(text);
  // A list of passes may be defined in one line, and run in another.
  const steps = run.steps.map((step) => {
    let { from } = step;
    for (let group = run.groups[step.group ?? -1]; group; group = run.groups[group.parent ?? -1]) {
      if (group.kind !== "context" && group.call.source === "passes") from = group.call.from;
    }
    return { ...step, from };
  });
  return listing ? { text, listing, steps } : null;
}

export function offersAt(
  core: Core,
  run: Run,
  passes: string,
  { state, dialect, ...at }: FunctionLine & { state: number; dialect: Dialect | "" },
): PlacedOffers {
  const pipeline = ranPipeline(core, run, passes);
  const slot = pipeline && slotAt(pipeline, state);
  // What later lines mean must not change.
  const taken = (slot && pipeline.text.slice(slot.position).match(/\w+/g)) ?? [];
  const options = {
    dialect: dialect || undefined,
    variable: slot?.variable ?? NEW_VARIABLE,
    taken,
  };
  return { ...run.offers(state, at.function, at.line, options), text: pipeline?.text ?? "", slot };
}

/** The pipeline with a rule's primitives in the place of its step, or why there is none. */
export function openedRule(
  core: Core,
  run: Run,
  passes: string,
  step: number,
  name: string,
): { text?: string; problem?: string } {
  const pipeline = ranPipeline(core, run, passes);
  try {
    const text = pipeline && withTrace(pipeline, step, run.ruleTrace(step, name));
    return text ? { text } : { problem: "its pass needs a line of its own in the pipeline" };
  } catch (error) {
    if (error instanceof WebAssembly.RuntimeError) throw error;
    return { problem: (error as Error).message };
  }
}

export type VisitPair = Record<Side, VisitOrder>;

/** A block that is new, or has a new name, goes with the last that wrote its buffer before. */
export function visitPairs(run: Run, states: Record<Side, number>, name: string): VisitPair[] {
  const orders = bothSides((side) => run.visitOrders(states[side], name));
  return orders.after.flatMap((after) => {
    const before =
      orders.before.find(({ block }) => block === after.block) ??
      orders.before.findLast(({ buffer }) => buffer === after.buffer);
    return before ? { before, after } : [];
  });
}
