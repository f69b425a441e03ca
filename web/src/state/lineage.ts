// Turns a chosen line into a selection, and the selection into lines to light. Origins are asked
// for only when there is something to place, and after the panes have their text.

import { batch, computed, effect, signal, untracked } from "@preact/signals";
import type { RemarkedTrace } from "../core/service.ts";
import { comingFrom, type Listing, originsAt, type Trace } from "../lineage/trace.ts";
import { askCore, display } from "./runner.ts";
import { statesOf } from "./steps.ts";
import { type Result, selectOrigins, store, tell } from "./store.ts";

/** A line that waits for the trace. It lapses if its listing's text changes meanwhile. */
const chosenLine = signal<{ listing: Listing; line: number; text: string } | null>(null);
const fetched = signal<{ result: Result; trace: RemarkedTrace } | null>(null);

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

const hasRemarks = computed(() => {
  const { steps = [], choice = "all" } = store.result.value ?? {};
  const step = choice === "all" ? (steps.length === 1 ? steps[0] : undefined) : steps[choice];
  return step?.diagnostics.some(({ source }) => source === "module");
});

const NO_REMARKS: RemarkedTrace["remarks"] = new Map();
export const remarks = computed(() => trace.value?.remarks ?? NO_REMARKS);

const textOf = (listing: Listing) =>
  listing === "source" ? store.input.value.module : (store.result.value?.comparison[listing] ?? "");

export function selectLine(listing: Listing, line: number) {
  chosenLine.value = { listing, line, text: textOf(listing) };
}

export function clearSelection() {
  batch(() => {
    chosenLine.value = null;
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
  else store.choice.value = step;
}

export function keepLineageCurrent() {
  let askedAbout: Result | null = null;
  effect(() => {
    const result = store.result.value;
    const showsRemarks = hasRemarks.value && store.resultView.value === "text";
    const isWanted = chosenLine.value !== null || store.selection.value !== null || showsRemarks;
    if (!result || store.busy.value || store.failure.value || trace.value) return;
    if (!isWanted || askedAbout === result) return;
    askedAbout = result;
    const shown = display.peek();
    askCore((core) => core.trace(result.input, statesOf(result), shown)).then((answer) => {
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
    void [store.choice.value, store.resultView.value, store.onlyFunction.value];
    store.selectedIn.value = null;
  });
}
