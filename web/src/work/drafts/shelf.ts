// The stored drafts, as one list: those in IndexedDB, and over them those that still wait for it.

import { signal } from "@preact/signals";
import { listen, tellTabs } from "../tabs.ts";
import * as database from "./database.ts";
import { type Draft, place, type Save, type Summary, versionOf } from "./draft.ts";
import { patched } from "./patch.ts";
import { dropPending, keepPending, listPending, type Pending } from "./pending.ts";

/** A summary with a text stands for a save that IndexedDB has refused. */
type Listed = Summary | Draft;

/** The latest change to a draft, in this tab or in another. */
export const lastChange = signal<{ id: string; isDeletion: boolean; isHere: boolean } | null>(null);

/** The ids of the drafts that the user has deleted in this tab, which it must not bring back. */
export const deletedHere = new Set<string>();

listen("changed", (change) => {
  lastChange.value = { ...change, isHere: false };
});

function announce(id: string, isDeletion = false) {
  if (isDeletion) deletedHere.add(id);
  else deletedHere.delete(id);
  tellTabs("changed", { id, isDeletion });
  lastChange.value = { id, isDeletion, isHere: true };
}

const orNothing = <Value>(promise: Promise<Value>) => promise.catch(() => undefined);

/**
 * Newest first. What is pending moves to IndexedDB on the way, and leaves localStorage only once it
 * is on disk, so a crash at any point leaves it in one of them or in both.
 */
export async function listDrafts(): Promise<Listed[]> {
  const refused: Save[] = [];
  for (const pending of listPending()) {
    const save = await wholeOf(pending, refused);
    if (!save) continue;
    if (await orNothing(database.write(save, "strict"))) dropPending(save);
    else refused.push(save);
  }
  return withRefused(refused);
}

async function withRefused(refused: Save[]): Promise<Listed[]> {
  let listed: Listed[] = (await orNothing(database.readSummaries())) ?? [];
  for (const save of refused) {
    const placed = place(save, listed);
    if (listed.includes(placed)) continue;
    listed = [...listed.filter(({ id }) => id !== placed.id), { ...placed, text: save.text }];
  }
  return listed.sort((a, b) => b.savedAt - a.savedAt);
}

async function wholeOf(pending: Pending, refused: Save[]): Promise<Save | undefined> {
  if ("text" in pending) return pending;
  const { patch, of, ...save } = pending;
  const fits = (draft?: Summary) => draft !== undefined && of.includes(versionOf(draft));
  const old = await readDraft((await withRefused(refused)).find(fits));
  return old && fits(old) ? { ...save, text: patched(old.text, patch) } : undefined;
}

export async function readDraft(listed: Listed | undefined): Promise<Draft | undefined> {
  return !listed || "text" in listed ? listed : orNothing(database.read(listed.id));
}

/** `base` is the draft that it was made from. Undefined where the browser refused it. */
export async function storeDraft(save: Save, base?: Summary): Promise<Draft | undefined> {
  const placed = await orNothing(database.write(save));
  if (placed) dropPending(save);
  else if (!keepPending(save)) return undefined;
  if (base && base.writer !== save.writer) dropPending(base);
  const stored = { ...(placed ?? save), text: save.text };
  announce(stored.id);
  return stored;
}

/** False where the browser refused it. */
export async function renameDraft(id: string, name: string): Promise<boolean> {
  const isRenamed = await orNothing(database.rename(id, name).then(() => true));
  announce(id);
  return isRenamed ?? false;
}

/** False where the browser refused, and the draft is then whole. */
export async function deleteDraft(draft: Summary): Promise<boolean> {
  if (!(await orNothing(database.remove(draft.id).then(() => true)))) {
    // Where there is no database, the pending save is all that there is to delete.
    const stored = (await orNothing(database.readSummaries())) ?? [];
    const isPending = listPending().some(({ writer }) => writer === draft.writer);
    if (!isPending || stored.some(({ id }) => id === draft.id)) return false;
  }
  dropPending(draft);
  announce(draft.id, true);
  return true;
}
