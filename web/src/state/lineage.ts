// Turns a chosen line into a selection, and the selection into lines to light. Origins are asked
// for only when there is something to place, and after the panes have their text.

import { batch, computed, effect, signal, untracked } from "@preact/signals";
import { statesOf } from "../core/choice.ts";
import type { NotedTrace } from "../core/comparison.ts";
import { comingFrom, type Listing, originsAt, type Trace } from "../lineage/trace.ts";
import { choose } from "./steps.ts";
import { type Result, selectOrigins, store, tell } from "./store.ts";
import { askCore } from "./worker.ts";

/** A line that waits for the trace. It lapses if its listing's text changes meanwhile. */
const chosenLine = signal<{ listing: Listing; line: number; text: string } | null>(null);
/** The cursor's line in After, and the text that it is a line of. */
export const lineInAfter = signal<{ line: number; text: string } | null>(null);
const fetched = signal<{ result: Result; trace: NotedTrace } | null>(null);

const trace = computed(() =>
  fetched.value?.result === store.result.value ? fetched.value?.trace : undefined,
);

/** What came from the selection, once that is known. */
export const lit = computed<Trace | null>(() => {
  const [known, selection] = [trace.value, store.selection.value];
  if (!known || !selection) return null;
  return {
    source: comingFrom(known.source, selection),
    before: comingFrom(known.before, selection),
    after: comingFrom(known.after, selection),
  };
});

/** The step on show, where that is one alone. */
export const soleStep = computed(() => {
  const result = store.result.value;
  if (!result) return undefined;
  const { before, after } = statesOf(result);
  return after === before + 1 ? result.steps[before] : undefined;
});

const NO_NOTES: NotedTrace["notes"] = [];

/** Of that step, once they have been placed. */
export const notes = computed(() => (trace.value?.notes.length ? trace.value.notes : NO_NOTES));

const textOf = (listing: Listing) =>
  listing === "source" ? store.input.value.module : (store.result.value?.comparison[listing] ?? "");

export function selectLine(listing: Listing, line: number) {
  const text = textOf(listing);
  batch(() => {
    chosenLine.value = { listing, line, text };
    lineInAfter.value = listing === "after" ? { line, text } : null;
  });
}

export function clearSelection() {
  batch(() => {
    chosenLine.value = null;
    lineInAfter.value = null;
    store.selection.value = null;
  });
}

export async function goToNextChange() {
  const [result, selection] = [store.result.value, store.selection.value];
  if (!result || !selection || store.busy.value) return;
  const first = result.choice === "all" ? 0 : result.choice + 1;
  const step = await askCore((core) => core.nextChange(result.input, first, selection));
  if (store.busy.value || result !== store.result.value || selection !== store.selection.value) {
    return;
  }
  if (step === undefined) tell("The search through the steps did not finish.");
  else if (step === null) tell(`No ${first === 0 ? "" : "later "}step changes the selection.`);
  else choose(step);
}

export function keepLineageCurrent() {
  let askedAbout: Result | null = null;
  effect(() => {
    const result = store.result.value;
    const hasNotes = (soleStep.value?.noteCount ?? 0) > 0;
    const isWanted = chosenLine.value !== null || store.selection.value !== null || hasNotes;
    if (!result || store.busy.value || store.failure.value || trace.value) return;
    if (!isWanted || askedAbout === result) return;
    askedAbout = result;
    askCore((core) => core.trace(result.input, statesOf(result), result.display)).then((answer) => {
      if (askedAbout === result) askedAbout = null;
      if (answer) fetched.value = { result, trace: answer };
    });
  });

  effect(() => {
    const [chosen, known, result] = [chosenLine.value, trace.value, store.result.value];
    if (!chosen) return;
    if (chosen.text !== textOf(chosen.listing)) chosenLine.value = null;
    else if (known && result && !store.busy.value) {
      untracked(() => {
        chosenLine.value = null;
        store.selectedIn.value = chosen.listing;
        selectOrigins(result, originsAt(known[chosen.listing], chosen.line));
      });
    }
  });

  // In another step or view, the reader has no place to keep.
  effect(() => {
    void [store.chosen.value, store.resultView.value, store.onlyFunction.value];
    store.selectedIn.value = null;
  });
}
