// Ties the work to the tab's history. Each entry has a draft of its own, so opening a link, which
// is a new entry, overwrites nothing, and Back returns to what was there.

import { batch, effect, untracked } from "@preact/signals";
import { isWorkspace } from "../../../wasm/src/link/fragment.ts";
import type { Workspace } from "../../../wasm/src/link/workspace.ts";
import { sameInput } from "../core/service.ts";
import { offerSetAsideStep, reading } from "../state/lesson.ts";
import { isEmbedded } from "../state/mode.ts";
import { store } from "../state/store.ts";
import { addressOf, dropLessonFromAddress, readAddress } from "./address.ts";
import { currentWorkspace, showWorkspace } from "./current.ts";
import { isMarkedRunning, listDrafts, readDraft } from "./drafts.ts";
import {
  asWorkspace,
  entryDrafts,
  ownWork,
  ownWorkspace,
  switchDraftForLesson,
  untouchedLesson,
} from "./own-work.ts";
import { TabDraft } from "./tab-draft.ts";

/** Shorter than the pause before a run, so that the text is stored before it can do harm. */
const DRAFT_PAUSE_MILLISECONDS = 100;
/** Safari throws after too many updates of the address in a short time. */
const ADDRESS_PAUSE_MILLISECONDS = 1000;

const draft = () => entryDrafts.peek().active;
let saved = ownWork();
let isAddressStale = false;
/** The work of a first visit. */
let initial: Workspace = blankWorkspace();

/**
 * The entries that this page has left. Their work is for Back where there is no storage, and their
 * drafts know what they last wrote, and so whether another tab has written since.
 */
const left = new Map<string, { draft: TabDraft; workspace: Workspace; editedStep?: Workspace }>();

const entryState = () => ({ version: 1, draft: draft().id, from: draft().from });

/** `packed` is the work that a saved HTML file holds. */
export function restoreWork(packed: Workspace | null) {
  initial = packed ?? initial;
  arrive(() => (packed ? showWorkspace(packed) : showNewestDraft()));
}

export function followHistory() {
  // The mode that the query has chosen since is no change by the user.
  saved = ownWork();
  addEventListener("popstate", () => {
    leave();
    arrive();
    if (!reading.value) dropLessonFromAddress();
    branchIfTakenOver();
  });
  addEventListener("storage", branchIfTakenOver);
  addEventListener("pagehide", () => {
    saveDraft();
    draft().markRunning(isHeld());
  });
  addEventListener("beforeunload", (event) => {
    saveDraft();
    const inMemory = [
      ...Object.values(entryDrafts.value),
      ...[...left.values()].map((entry) => entry.draft),
    ];
    if (inMemory.some(({ isUnsaved }) => isUnsaved.value)) event.preventDefault();
  });

  // Not after a pause: a reload must find the entry already naming the draft that takes the edit.
  effect(() => {
    const switchedTo = switchDraftForLesson();
    if (switchedTo === "own") saved = ownWork();
    if (switchedTo) isAddressStale = true;
    nameDraftInEntry();
  });
  // The cleanup runs when the lesson is edited, closed or replaced.
  effect(() => (untouchedLesson.value ? dropLessonFromAddress : undefined));
  afterPause(DRAFT_PAUSE_MILLISECONDS, saveNow);
  afterPause(ADDRESS_PAUSE_MILLISECONDS, updateAddress);
  effect(noteRunning);
}

/** Opens a file's or a draft's work in a new entry, as a link would be. */
export function openWorkspace(workspace: Workspace, message: string, draftId?: string) {
  dropLessonFromAddress();
  updateAddress();
  leave();
  entryDrafts.value = { active: new TabDraft(draftId) };
  history.pushState(entryState(), "", addressOf(workspace));
  batch(() => {
    reading.value = null;
    showWorkspace(workspace);
    settle();
    offerBack(message);
  });
  // A file may be too long for the address, and a reload would then lose it.
  if (!draftId) saveNow({ evenIfUnchanged: true });
}

export function reloadKeepingWork() {
  updateAddress();
  location.reload();
}

export const currentDraftId = () => draft().id;

function afterPause(milliseconds: number, action: () => void) {
  effect(() => {
    void [store.input.value, store.view.value, store.report.value];
    const timer = setTimeout(() => untracked(action), milliseconds);
    return () => clearTimeout(timer);
  });
}

function saveDraft({ evenIfUnchanged = false } = {}) {
  const now = ownWork();
  const isEdited = !sameInput(now.input, saved.input);
  const isChanged = isEdited || now.view !== saved.view;
  saved = now;
  isAddressStale ||= isChanged;
  // Looking around in what was opened makes no draft of it.
  const isWorthSaving = evenIfUnchanged || isEdited || (isChanged && draft().exists);
  if (isWorthSaving && !isEmbedded) draft().save(ownWorkspace());
}

/** Only while the entry is still the draft's own, since it may have to learn a new id. */
function saveNow(options?: { evenIfUnchanged: boolean }) {
  saveDraft(options);
  noteRunning();
  nameDraftInEntry();
}

function nameDraftInEntry() {
  if (history.state?.draft !== draft().id) history.replaceState(entryState(), "");
}

function branchIfTakenOver() {
  if (draft().exists && draft().isTakenOver) saveNow({ evenIfUnchanged: true });
}

function updateAddress() {
  saveNow();
  if (!isAddressStale) return;
  history.replaceState(entryState(), "", addressOf(ownWorkspace()));
  // Once more when the result is known, which the link records.
  isAddressStale = store.busy.value;
}

function leave() {
  const { active, setAside } = entryDrafts.value;
  const { id } = active;
  saveDraft();
  active.markRunning(isHeld());
  const workspace = ownWorkspace();
  const waiting = reading.value?.ownWork;
  left.set(
    id,
    setAside && waiting
      ? { draft: setAside, workspace: asWorkspace(waiting), editedStep: workspace }
      : { draft: active, workspace },
  );
}

/** `showDefault` is given as the page loads; later, a new entry starts from the work on screen. */
function arrive(showDefault?: () => void) {
  const state: { draft?: string; from?: string } = history.state ?? {};
  const remembered = left.get(state.draft ?? "");
  left.delete(state.draft ?? "");
  const previous = draft().exists ? draft().id : draft().from;
  const active =
    remembered?.draft ?? new TabDraft(state.draft, state.draft ? state.from : previous);
  entryDrafts.value = { active };
  const own = remembered?.workspace ?? readDraft(active.id)?.workspace;

  batch(() => {
    const { link, damage } = own ? { link: own, damage: null } : readAddress();
    if (link?.module === undefined) {
      const origin = state.from === undefined ? undefined : readDraft(state.from);
      if (state.draft) reading.value = null;
      if (origin) showWorkspace(origin.workspace);
      else if (showDefault) showDefault();
      else if (state.draft) showWorkspace(initial);
    } else if (!own) {
      draft().from = undefined;
    }
    if (link) {
      reading.value = null;
      showWorkspace(isWorkspace(link) ? link : { ...blankWorkspace(), ...link });
      if (!showDefault && !state.draft) offerBack("Opened the link.");
    }
    settle();
    const step = remembered?.editedStep;
    if (step) offerSetAsideStep(() => openWorkspace(step, "Opened your changes to the step."));
    store.linkProblem.value = damage;
  });
  history.replaceState(entryState(), "");
}

function blankWorkspace(): Workspace {
  const { module, passes, release } = currentWorkspace();
  return { module, passes, release, view: {} };
}

function showNewestDraft() {
  if (isEmbedded) return;
  const [newest] = listDrafts();
  if (!newest) return;
  draft().from = newest.id;
  showWorkspace({ ...newest.workspace, view: { ...newest.workspace.view, mode: "edit" } });
}

/** Takes what is on screen as the entry's starting point. */
function settle() {
  saved = ownWork();
  isAddressStale = false;
  store.linkProblem.value = null;
  store.heldInput.value = isMarkedRunning(draft().shownId) ? saved.input : null;
}

function noteRunning() {
  if (!isEmbedded) draft().markRunning(store.busy.value || isHeld());
}

const isHeld = () => store.heldInput.value === store.input.value;

function offerBack(message: string) {
  store.notice.value = { message, undo: () => history.back() };
}
