// The pipeline's text as a list that can be edited, and the undoing of every edit to it.

import { batch, computed, effect, signal, untracked } from "@preact/signals";
import type { Diagnostic, ListingOutcome } from "../../../wasm/src/index.ts";
import { identified, type Listing, writePipeline } from "../pipeline/entries.ts";
import { edit, store, tell } from "./store.ts";
import { askUntilAnswered } from "./worker.ts";

interface Listed {
  text: string;
  /** Of the latest text that had no syntax error. */
  listing: Listing | null;
  error?: Diagnostic;
  /** False after an edit to the list, whose ranges are then out of date. */
  isRead: boolean;
}

export const listed = signal<Listed | null>(null);

/** Null while the core has yet to list the text, or cannot. */
export const editableListing = computed(() => {
  const now = listed.value;
  return now?.text === store.input.value.passes && !now.error ? now.listing : null;
});

export function adoptListing(text: string, { listing, error }: ListingOutcome) {
  if (text !== store.input.value.passes) return;
  const earlier = listed.value?.listing ?? null;
  batch(() => {
    listed.value = {
      text,
      listing: listing ? identified(listing, earlier) : earlier,
      error,
      isRead: true,
    };
    // Text that cannot be listed is shown as text, and stays so while it is being mended.
    if (error) store.passesView.value = "text";
  });
}

/** The list is behind after an undo or an edit of the text, until the core has read that. */
async function catchUp(): Promise<Listing | null> {
  const work = store.workNumber.value;
  while (listed.value?.text !== store.input.value.passes) {
    const text = store.input.value.passes;
    const outcome = await askUntilAnswered((core) => core.listPipeline(text));
    if (work !== store.workNumber.value) return null;
    if (outcome.kind !== "done") {
      tell("The passes were not changed, since the compiler does not answer. Edit their text.");
      return null;
    }
    if (listed.value?.text !== text) adoptListing(text, outcome.value);
  }
  if (listed.value.error) tell("The passes were not changed. Mend the error in their text first.");
  return editableListing.value;
}

/** With a `message`, the page says what went and offers it back. */
export async function editListing(change: (listing: Listing) => Listing, message?: string) {
  const current = editableListing.value ?? ((await catchUp()) && editableListing.value);
  if (!current) return;
  const listing = change(current);
  const text = writePipeline(listing);
  batch(() => {
    listed.value = { text, listing, isRead: false };
    editPasses(text, message);
  });
}

export function editPasses(passes: string, message?: string) {
  edit({ passes });
  if (message) store.notice.value = { message, undo: undoPipelineEdit };
}

const MOST_UNDOS = 200;
/** Keys that follow each other sooner than this are undone together. */
const TYPING_RUN_MILLISECONDS = 1000;

const history = signal({ earlier: [] as string[], text: "", later: [] as string[] });

export const canUndo = computed(() => history.value.earlier.length > 0);
export const canRedo = computed(() => history.value.later.length > 0);

function travel(next: typeof history.value) {
  batch(() => {
    history.value = next;
    edit({ passes: next.text });
  });
}

export function undoPipelineEdit() {
  const { earlier, text, later } = history.value;
  const previous = earlier.at(-1);
  if (previous === undefined) return;
  travel({ earlier: earlier.slice(0, -1), text: previous, later: [text, ...later] });
}

export function redoPipelineEdit() {
  const { earlier, text, later } = history.value;
  const [next, ...rest] = later;
  if (next !== undefined) travel({ earlier: [...earlier, text], text: next, later: rest });
}

/** It watches the text, so no way of editing can be missed. Other work starts afresh. */
export function keepPipelineHistory() {
  let work = -1;
  let typedAt = Number.NEGATIVE_INFINITY;
  effect(() => {
    const [text, workNumber] = [store.input.value.passes, store.workNumber.value];
    untracked(() => {
      const { earlier, text: previous } = history.value;
      if (workNumber !== work) history.value = { earlier: [], text, later: [] };
      else if (text !== previous) {
        const isTyped = store.passesView.value === "text";
        const goesOn = isTyped && performance.now() - typedAt < TYPING_RUN_MILLISECONDS;
        typedAt = isTyped ? performance.now() : Number.NEGATIVE_INFINITY;
        const kept = goesOn ? earlier : [...earlier.slice(-MOST_UNDOS), previous];
        history.value = { earlier: kept, text, later: [] };
      }
      work = workNumber;
    });
  });
}
