// Ties the work to the tab's history. A link, a file, a draft and each part of a lesson opens in an
// entry of its own, so it overwrites nothing, and Back returns to what was there.

import { batch, effect, untracked } from "@preact/signals";
import { writeFragment } from "../../../wasm/src/link/fragment.ts";
import { sameInput, type Workspace } from "../../../wasm/src/link/workspace.ts";
import { attempt } from "../state/attempt.ts";
import { isEmbedded } from "../state/mode.ts";
import { store, tell } from "../state/store.ts";
import { writeView } from "../state/view.ts";
import { addressWith } from "./address.ts";
import { findVisit, type Sources } from "./arrival.ts";
import { currentWorkspace, showWorkspace } from "./current.ts";
import type { Draft } from "./drafts/draft.ts";
import { tookTabDown } from "./running.ts";
import { afterPause, keepSaving, saveChanges, settle } from "./saving.ts";
import { TabDraft } from "./tab-draft.ts";
import {
  editedVisitTo,
  entryOf,
  isSameLesson,
  isUnsaved,
  nameOfPart,
  openDrafts,
  partWorkspace,
  type Reading,
  type Visit,
  visit,
  visits,
} from "./visit.ts";

/** Safari throws after too many updates of the address in a short time. */
const ADDRESS_PAUSE_MILLISECONDS = 1000;

let sources: Sources;
/** The latest move, while its visit is looked for. The entry is then not that of the screen. */
let move: object | undefined;
/** What the address was written for, or what it opened. */
let inAddress: unknown[] = [];

export async function restoreWork(given: Sources) {
  sources = given;
  await arrive();
}

export function followHistory() {
  // The mode that the query has chosen since is no change by the user.
  settle();
  inAddress = onScreen();
  keepSaving();
  addEventListener("popstate", () => arrive(leave()));
  // At once, since a reload may follow: where the work is, and work that only the address can keep.
  effect(() => {
    for (const { id, isRefused } of openDrafts()) void [id.value, isRefused.value];
    if (visit.value.reading) void store.view.value;
    untracked(() => {
      write("replaceState");
      if (isUnsaved.value) updateAddress();
    });
  });
  afterPause(ADDRESS_PAUSE_MILLISECONDS, updateAddress);
}

/** Opens a file's work as a link would be. `name` is for its draft. */
export function openWorkspace(workspace: Workspace, message: string, name?: string) {
  const draft = new TabDraft({ name });
  // It may be too long for the address, and a reload would then lose it.
  if (!isEmbedded) draft.save(workspace);
  go({ draft, workspace });
  offerBack(message);
}

export async function openDraft(stored: Draft, workspace: Workspace) {
  const isHeld = await tookTabDown(stored.id, runHeldInput);
  go({ draft: new TabDraft({ stored }), workspace }, { isHeld });
  offerBack(`Opened ${stored.name}.`);
}

/** With the edits that the part was left with, if any. */
export function openPart(reading: Reading) {
  updateAddress();
  const left = leave();
  const home = left.home ?? { entry: entryOf(left), fragment: location.hash };
  const next = Object.assign(editedVisitTo(reading) ?? newVisitTo(reading), { reading, home });
  const staysInLesson = left.reading && isSameLesson(left.reading, reading);
  // An embedded lesson's parts would fill the history of the page around it.
  const how = isEmbedded && (staysInLesson || isPartUntouched()) ? "replaceState" : "pushState";
  go(next, { how });
  if (!isEmbedded) next.draft.keep();
}

/** The part on screen as its author wrote it. Back returns to the edits. */
export function openOriginalPart() {
  const { reading, home } = visit.value;
  if (!reading) return;
  go({ ...newVisitTo(reading), home });
  offerBack("Opened the original.");
}

const newVisitTo = (reading: Reading): Visit => ({
  draft: new TabDraft({ name: nameOfPart(reading) }),
  workspace: partWorkspace(reading),
  reading,
});

/** From a lesson to the user's own work. */
export async function goHome() {
  const { home } = visit.value;
  if (!home || move) return;
  updateAddress();
  const left = leave();
  attempt(() => history.pushState(home.entry, "", addressWith(undefined, home.fragment)));
  await arrive(left);
}

export function reloadKeepingWork() {
  updateAddress();
  location.reload();
}

export function offerBack(message: string) {
  store.notice.value = { message, undo: () => history.back() };
}

/** Whether a lesson's part is on screen, with the texts that its author wrote. */
export function isPartUntouched(): boolean {
  const { reading } = visit.value;
  return reading !== undefined && sameInput(partWorkspace(reading), store.input.value);
}

/** The address that opens what is on screen. */
export function currentAddress(): URL {
  const fragment = isPartUntouched() ? null : writeFragment(currentWorkspace());
  return addressWith(visit.value.reading, fragment ?? "");
}

const onScreen = () => [store.input.value, store.view.value];

type How = "pushState" | "replaceState";

function write(how: How, address?: URL) {
  if (move) return;
  const view = visit.value.reading && writeView(store.view.value);
  attempt(() => history[how]({ ...entryOf(visit.value), view }, "", address));
}

function updateAddress() {
  if (move || onScreen().every((part, index) => part === inAddress[index])) return;
  write("replaceState", currentAddress());
  // Once more when the result is known, which the link records.
  inAddress = store.busy.value ? [] : onScreen();
}

function leave(): Visit {
  saveChanges();
  visit.value.workspace = currentWorkspace();
  return visit.value;
}

function go(
  next: Visit,
  { how = "pushState", isHeld = false }: { how?: How; isHeld?: boolean } = {},
) {
  updateAddress();
  leave();
  move = undefined;
  // In one batch, so that nothing is written about the new visit before it has its entry.
  batch(() => {
    show(next, isHeld);
    write(how, currentAddress());
  });
}

/** `previous` is absent as the page loads. */
async function arrive(previous?: Visit) {
  const thisMove = {};
  move = thisMove;
  const isNew = history.state === null;
  const found = await findVisit(history.state ?? {}, sources, isNew ? previous : undefined);
  const isHeld = !isEmbedded && (await tookTabDown(found.visit.draft.shownId, runHeldInput));
  if (move !== thisMove) return;
  // The editors went on working meanwhile.
  if (previous) leave();
  move = undefined;
  const { draft, reading } = found.visit;
  batch(() => {
    show(found.visit, isHeld);
    store.linkProblem.value = found.problem ?? null;
    if (found.notice) tell(found.notice);
    else if (previous && isNew && location.hash && !found.problem) offerBack("Opened the link.");
    // It may have been left before its address was written.
    write("replaceState", reading || draft.hasWork.value ? currentAddress() : undefined);
  });
  if (draft.hasWork.value) inAddress = [];
  if (previous && !isEmbedded) draft.keep();
}

function show(next: Visit, isHeld: boolean) {
  // Presenting goes on from part to part, and into a lesson and out of it.
  const keepsMode = visits.size > 0 && (next.reading ?? visit.value.reading);
  const { mode } = store.view.value;
  visits.delete(next);
  visits.add(next);
  visit.value = next;
  showWorkspace(next.workspace);
  if (keepsMode) store.mode.value = mode;
  store.heldInput.value = isHeld ? store.input.value : null;
  settle();
  inAddress = onScreen();
}

export function runHeldInput() {
  store.heldInput.value = null;
}
