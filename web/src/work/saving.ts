// Keeps the work on screen in its draft, whatever other tabs do and however the page ends.

import { effect, untracked } from "@preact/signals";
import { sameInput } from "../../../wasm/src/link/workspace.ts";
import { isEmbedded } from "../state/mode.ts";
import { store, tell } from "../state/store.ts";
import { currentWorkspace } from "./current.ts";
import { deletedHere, lastChange, listDrafts } from "./drafts/shelf.ts";
import { markRunning } from "./running.ts";
import { listen } from "./tabs.ts";
import { openDrafts, visit, visits } from "./visit.ts";

/** Shorter than the pause before a run, so that the text is on its way before it can do harm. */
const PAUSE_MILLISECONDS = 100;

const onScreen = () => ({ input: store.input.peek(), view: store.view.peek() });
let saved = onScreen();
let isEdited = false;

/** Takes what is on screen as no change by the user. */
export function settle() {
  saved = onScreen();
  isEdited = false;
}

export function saveChanges() {
  const { draft } = visit.peek();
  // Looking around in what was opened makes no draft of it.
  const isWorthSaving = isEdited || (store.view.peek() !== saved.view && draft.hasWork.peek());
  settle();
  if (isWorthSaving && !isEmbedded) draft.save(currentWorkspace());
}

export function afterPause(milliseconds: number, action: () => void) {
  effect(() => {
    void [store.input.value, store.view.value, store.report.value];
    const timer = setTimeout(() => untracked(action), milliseconds);
    return () => clearTimeout(timer);
  });
}

const allDrafts = () => [...visits].map(({ draft }) => draft);

/** False where edits would be lost with the page. */
function saveAllAtOnce(): boolean {
  saveChanges();
  return allDrafts()
    .map((draft) => draft.saveAtOnce() && !draft.isRefused.value)
    .every(Boolean);
}

function noteRunning() {
  // Before the compiler has loaded, nothing can be its doing.
  const isRunning = store.busy.value && store.catalogue.value !== null;
  markRunning(isRunning ? visit.value.draft.shownId : undefined);
}

export function keepSaving() {
  if (isEmbedded) return;
  // For its moving of version 1's drafts, where a link has opened without it.
  listDrafts();
  afterPause(PAUSE_MILLISECONDS, saveChanges);
  // Not after the pause: the run that follows is already of this draft, and no longer of its origin.
  effect(() => {
    if (sameInput(store.input.value, saved.input)) return;
    isEdited = true;
    visit.peek().draft.hasWork.value = true;
  });
  effect(noteRunning);

  addEventListener("beforeunload", (event) => {
    if (!saveAllAtOnce()) event.preventDefault();
  });
  addEventListener("pagehide", () => {
    saveAllAtOnce();
    markRunning(undefined);
  });
  // A phone ends a hidden page without a word, and a frozen one hears nothing from other tabs.
  document.addEventListener("visibilitychange", () => {
    if (document.hidden) saveAllAtOnce();
    else for (const draft of openDrafts()) draft.keep();
  });

  lastChange.subscribe((change) => {
    if (change?.isDeletion) for (const draft of allDrafts()) draft.write();
    if (!change || change.isHere) return;
    for (const draft of openDrafts()) if (draft.seen?.id === change.id) draft.keep();
  });
  listen("kept", ({ id }) => {
    if (deletedHere.delete(id)) tell("That draft is open in another tab, which has kept it.");
  });
}
