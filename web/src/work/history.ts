// Ties the work to the tab's history. Each entry has a draft of its own, so opening a link, which
// is a new entry, overwrites nothing, and Back returns to what was there.

import { batch, effect, untracked } from "@preact/signals";
import {
  isWorkspace,
  type Link,
  readFragment,
  writeFragment,
} from "../../../wasm/src/link/fragment.ts";
import { FormatError, release, type Workspace } from "../../../wasm/src/link/workspace.ts";
import { sameInput } from "../core/service.ts";
import { reading } from "../state/lesson.ts";
import { store } from "../state/store.ts";
import { writeView } from "../state/view.ts";
import { currentWorkspace, showWorkspace } from "./current.ts";
import { isMarkedRunning, listDrafts, readDraft } from "./drafts.ts";
import { isUnsaved, TabDraft } from "./tab-draft.ts";

/** Shorter than the pause before a run, so that the text is stored before it can do harm. */
const DRAFT_PAUSE_MILLISECONDS = 100;
/** Safari throws after too many updates of the address in a short time. */
const ADDRESS_PAUSE_MILLISECONDS = 1000;

let draft = new TabDraft();
let saved = { input: store.input.value, view: store.view.value };
let isAddressStale = false;

/** The entry's own draft, while edits to a lesson's step go to another. */
let setAside: TabDraft | null = null;

/** The work of the entries that this page has left, for Back where there is no storage. */
const left = new Map<string, { workspace: Workspace; wasUnsaved: boolean }>();

const entryState = () => ({ version: 1, draft: draft.id, from: draft.from });
const isEmbedded = () => store.mode.value === "embed";

/** `packed` is the work that a saved HTML file holds. */
export function restoreWork(packed: Workspace | null) {
  arrive(() => (packed ? showWorkspace(packed) : showNewestDraft()));
}

export function followHistory() {
  // The mode that the query has chosen since is no change by the user.
  saved = ownWork();
  addEventListener("popstate", () => {
    leave();
    arrive();
  });
  addEventListener("storage", () => {
    if (draft.exists && draft.isTakenOver) saveNow({ evenIfUnchanged: true });
  });
  addEventListener("pagehide", () => {
    saveDraft();
    draft.markRunning(isHeld());
  });
  addEventListener("beforeunload", (event) => {
    saveDraft();
    const hasLeftUnsaved = [...left.values()].some(({ wasUnsaved }) => wasUnsaved);
    if (isUnsaved.value || hasLeftUnsaved) event.preventDefault();
  });

  // Not after a pause: a reload must find the entry already naming the draft that takes the edit.
  effect(() => {
    switchDraftForLesson();
    nameDraftInEntry();
  });
  afterPause(DRAFT_PAUSE_MILLISECONDS, saveNow);
  afterPause(ADDRESS_PAUSE_MILLISECONDS, updateAddress);
  effect(noteRunning);
}

/** Opens a file's or a draft's work in a new entry, as a link would be. */
export function openWorkspace(workspace: Workspace, message: string, draftId?: string) {
  updateAddress();
  leave();
  draft = new TabDraft(draftId);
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

export const currentDraftId = () => draft.id;

function afterPause(milliseconds: number, action: () => void) {
  effect(() => {
    void [store.input.value, store.view.value, store.report.value];
    const timer = setTimeout(() => untracked(action), milliseconds);
    return () => clearTimeout(timer);
  });
}

function isLessonUntouched() {
  const step = reading.value?.lesson.steps[reading.value.index];
  return step !== undefined && sameInput(step.input, store.input.value);
}

/** What is on screen, unless that is only a lesson being read. */
function ownWork() {
  const waiting = isLessonUntouched() ? reading.value?.ownWork : undefined;
  return waiting ?? { input: store.input.value, view: store.view.value };
}

function ownWorkspace(): Workspace {
  if (!isLessonUntouched()) return currentWorkspace();
  const { input, view } = ownWork();
  return { ...input, view: writeView(view), release };
}

function switchDraftForLesson() {
  const isEditingLesson = reading.value !== null && !isLessonUntouched();
  if (isEditingLesson === (setAside !== null)) return;
  draft.markRunning(false);
  if (setAside) saved = ownWork();
  [draft, setAside] = setAside ? [setAside, null] : [new TabDraft(), draft];
  isAddressStale = true;
}

function saveDraft({ evenIfUnchanged = false } = {}) {
  const now = ownWork();
  const isEdited = !sameInput(now.input, saved.input);
  const isChanged = isEdited || now.view !== saved.view;
  saved = now;
  isAddressStale ||= isChanged;
  // Looking around in what was opened makes no draft of it.
  const isWorthSaving = evenIfUnchanged || isEdited || (isChanged && draft.exists);
  if (isWorthSaving && !isEmbedded()) draft.save(ownWorkspace());
}

/** Only while the entry is still the draft's own, since it may have to learn a new id. */
function saveNow(options?: { evenIfUnchanged: boolean }) {
  saveDraft(options);
  noteRunning();
  nameDraftInEntry();
}

function nameDraftInEntry() {
  if (history.state?.draft !== draft.id) history.replaceState(entryState(), "");
}

function addressOf(workspace: Workspace): string {
  const address = new URL(location.href);
  address.hash = writeFragment(workspace) ?? "";
  return address.href;
}

function updateAddress() {
  saveNow();
  if (!isAddressStale) return;
  history.replaceState(entryState(), "", addressOf(ownWorkspace()));
  // Once more when the result is known, which the link records.
  isAddressStale = store.busy.value;
}

function leave() {
  const { id } = draft;
  saveDraft();
  left.set(id, { workspace: ownWorkspace(), wasUnsaved: isUnsaved.value });
  draft.markRunning(isHeld());
}

/** `showDefault` is given as the page loads; later, the work on screen is the default. */
function arrive(showDefault?: () => void) {
  const state: { draft?: string; from?: string } = history.state ?? {};
  const remembered = left.get(state.draft ?? "");
  left.delete(state.draft ?? "");
  const previous = draft.exists ? draft.id : draft.from;
  draft = new TabDraft(state.draft, state.draft ? state.from : previous);
  const own = remembered?.workspace ?? readDraft(draft.id)?.workspace;

  batch(() => {
    const { link, damage } = own ? { link: own, damage: null } : readAddress();
    if (link?.module === undefined) {
      const origin = state.from === undefined ? undefined : readDraft(state.from);
      if (origin) showWorkspace(origin.workspace);
      else showDefault?.();
    } else if (!own) {
      draft.from = undefined;
    }
    if (link) {
      reading.value = null;
      showWorkspace(isWorkspace(link) ? link : { ...blankWorkspace(), ...link });
      if (!showDefault && !state.draft) offerBack("Opened the link.");
    }
    settle();
    isUnsaved.value = remembered?.wasUnsaved ?? false;
    store.linkProblem.value = damage;
  });
  history.replaceState(entryState(), "");
}

function readAddress(): { link: Link | null; damage: string | null } {
  const fragment = location.hash.slice(1);
  try {
    return { link: fragment ? readFragment(fragment) : null, damage: null };
  } catch (error) {
    if (!(error instanceof FormatError)) throw error;
    return { link: null, damage: error.message };
  }
}

const blankWorkspace = (): Workspace => ({ ...currentWorkspace(), view: {}, result: undefined });

function showNewestDraft() {
  if (new URLSearchParams(location.search).get("mode") === "embed") return;
  const [newest] = listDrafts();
  if (!newest) return;
  draft.from = newest.id;
  showWorkspace({ ...newest.workspace, view: { ...newest.workspace.view, mode: "edit" } });
}

/** Takes what is on screen as the entry's starting point. */
function settle() {
  saved = ownWork();
  setAside = null;
  isAddressStale = false;
  isUnsaved.value = false;
  store.linkProblem.value = null;
  store.heldInput.value = isMarkedRunning(draft.shownId) ? saved.input : null;
}

function noteRunning() {
  if (!isEmbedded()) draft.markRunning(store.busy.value || isHeld());
}

const isHeld = () => store.heldInput.value === store.input.value;

function offerBack(message: string) {
  store.notice.value = { message, undo: () => history.back() };
}
