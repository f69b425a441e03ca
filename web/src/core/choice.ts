// Which steps of a run are on show, and finding them again in the run of an edited pipeline.

import { diffArrays } from "diff";
import type { Step } from "../../../wasm/src/types.ts";
import type { Side } from "../diff/align.ts";
import { allEntries, type Listing } from "../pipeline/entries.ts";
import type { StepChoice } from "../state/view.ts";

/** The step `choice` and, in a group, those before it: `span` in all. */
export interface Chosen {
  choice: StepChoice;
  span: number;
}

export const WHOLE_RUN: Chosen = { choice: "all", span: 1 };

/** `entry` tells equal passes apart: it is the id of the pipeline's entry that made the step. */
type Named = Pick<Step, "name" | "arguments"> & { entry?: number };

export interface ListedSteps {
  steps: Pick<Step, "name" | "arguments" | "call">[];
  /** Of the text that the steps' calls are in. */
  listing: Listing | null;
}

export function withEntries({ steps, listing }: ListedSteps): Named[] {
  const entries = listing ? allEntries(listing) : [];
  return steps.map(({ call, ...step }) => ({
    ...step,
    entry: entries.findLast(
      ({ from, to }) => call.source === "passes" && from <= call.from && call.from < to,
    )?.id,
  }));
}

/** State 0 is the input, and state k follows step k. */
export const statesOf = ({ choice, span, steps }: Chosen & { steps: unknown[] }) =>
  (choice === "all"
    ? { before: 0, after: steps.length }
    : { before: choice + 1 - span, after: choice + 1 }) satisfies Record<Side, number>;

/** The whole run, where it has no such step. */
export const within = ({ choice, span }: Chosen, steps: unknown[]): Chosen =>
  choice !== "all" && choice < steps.length
    ? { choice, span: Math.min(span, choice + 1) }
    : WHOLE_RUN;

/** For each earlier step, its index among the later ones, or -1 where it has gone. */
function matchSteps(earlier: Named[], later: Named[]): number[] {
  const callOf = (step: Named) => JSON.stringify([step.entry, step.name, step.arguments]);
  const matches: number[] = [];
  const added: number[] = [];
  let next = 0;
  for (const change of diffArrays(earlier.map(callOf), later.map(callOf))) {
    for (let count = 0; count < change.count; count++) {
      if (change.added) added.push(next++);
      else matches.push(change.removed ? -1 : next++);
    }
  }
  // A pass that was moved, or given other arguments, is still that pass.
  return matches.map((match, index) => {
    const twin = match < 0 ? added.findIndex((at) => later[at]?.name === earlier[index]?.name) : -1;
    return twin < 0 ? match : (added.splice(twin, 1)[0] as number);
  });
}

export function followChoice(chosen: Chosen, earlier: Named[], later: Named[]): Chosen {
  const { choice, span } = within(chosen, earlier);
  if (choice === "all") return WHOLE_RUN;
  const kept = matchSteps(earlier, later)
    .slice(choice + 1 - span, choice + 1)
    .filter((index) => index >= 0);
  if (kept.length === 0) return WHOLE_RUN;
  const last = Math.max(...kept);
  return { choice: last, span: last - Math.min(...kept) + 1 };
}
