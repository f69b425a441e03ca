// Drafts in localStorage, which unlike IndexedDB can still be written as the page closes.

import { bytesToHex } from "@noble/hashes/utils.js";
import {
  parseJson,
  readWorkspaceFile,
  type Workspace,
  writeWorkspaceFile,
} from "../../../wasm/src/link/workspace.ts";
import { attempt } from "../state/attempt.ts";

const DRAFT = "relax-playground.draft.";
const RUNNING = "relax-playground.running.";

export interface Draft {
  id: string;
  savedAt: number;
  workspace: Workspace;
}

export const newDraftId = () => bytesToHex(crypto.getRandomValues(new Uint8Array(8)));

export const storedText = (id: string) => attempt(() => localStorage.getItem(DRAFT + id)) ?? null;

export function readDraft(id: string): Draft | undefined {
  const text = storedText(id) ?? "";
  const workspace = attempt(() => readWorkspaceFile(text));
  return workspace && { id, workspace, savedAt: Number(Object(parseJson(text)).savedAt) || 0 };
}

/** Gives the text that was stored, or undefined where the browser refused it. */
export function writeDraft(id: string, workspace: Workspace): string | undefined {
  const text = writeWorkspaceFile({ ...workspace, result: undefined }, { savedAt: Date.now() });
  return attempt(() => {
    localStorage.setItem(DRAFT + id, text);
    return text;
  });
}

export function deleteDraft(id: string) {
  attempt(() => localStorage.removeItem(DRAFT + id));
}

/** Newest first. */
export function listDrafts(): Draft[] {
  return (attempt(() => Object.keys(localStorage)) ?? [])
    .filter((key) => key.startsWith(DRAFT))
    .flatMap((key) => readDraft(key.slice(DRAFT.length)) ?? [])
    .sort((a, b) => b.savedAt - a.savedAt);
}

/** A mark that outlives its tab shows that the run took the tab down. */
export function markRunning(id: string, isRunning: boolean) {
  attempt(() =>
    isRunning ? localStorage.setItem(RUNNING + id, "1") : localStorage.removeItem(RUNNING + id),
  );
}

export const isMarkedRunning = (id: string) =>
  Boolean(attempt(() => localStorage.getItem(RUNNING + id)));
