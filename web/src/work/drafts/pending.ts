// Saves that wait in localStorage for IndexedDB: the last one of a closing tab, which cannot wait
// for a transaction, those that IndexedDB refused, and the drafts of version 1.

import { parseJson, readWorkspaceFile } from "../../../../wasm/src/link/workspace.ts";
import { attempt } from "../../state/attempt.ts";
import { type Draft, describe, type Save, versionOf } from "./draft.ts";
import { type Patch, patchTo } from "./patch.ts";

const PENDING = "relax-playground.pending.";
const VERSION_1 = "relax-playground.draft.";

/** `of` has the versions that the patch fits. */
export type Pending = Save | (Omit<Save, "text"> & { patch: Patch; of: string[] });

const item = (key: string) => attempt(() => localStorage.getItem(key)) ?? "";

/** Undefined for what we cannot read, which is then left where it is. */
function readAt(key: string): Pending | undefined {
  if (key.startsWith(PENDING)) {
    const pending = Object(parseJson(item(key)));
    return typeof (pending.text ?? pending.patch?.middle) === "string" ? pending : undefined;
  }
  if (!key.startsWith(VERSION_1)) return undefined;
  const [id, text] = [key.slice(VERSION_1.length), item(key)];
  const workspace = attempt(() => readWorkspaceFile(text));
  const savedAt = Number(Object(parseJson(text)).savedAt) || 0;
  return workspace && { id, name: "", writer: id, savedAt, about: describe(workspace), text };
}

/** Oldest first, since one may have been made from another. */
export const listPending = (): Pending[] =>
  (attempt(() => Object.keys(localStorage)) ?? [])
    .flatMap((key) => readAt(key) ?? [])
    .sort((a, b) => a.savedAt - b.savedAt);

/** False where the browser refused it. */
export function keepPending(pending: Pending): boolean {
  const kept = attempt(() => {
    localStorage.setItem(PENDING + pending.writer, JSON.stringify(pending));
    return true;
  });
  return kept ?? false;
}

export function keepAsPatch({ text, ...save }: Save, earlier: Draft[]): boolean {
  // It would take the place of the very text that it needs.
  const waiting = readAt(PENDING + save.writer);
  if (earlier.length === 0 || (waiting && "text" in waiting)) return false;
  const texts = earlier.map((draft) => draft.text);
  // It also fits the save itself, which may yet be written.
  const of = [...earlier, save].map(versionOf);
  return keepPending({ ...save, patch: patchTo(text, texts), of });
}

/** Forgets that writer's save, unless a newer one has taken its place. */
export function dropPending({ writer, savedAt }: Pick<Save, "writer" | "savedAt">) {
  for (const key of [PENDING + writer, VERSION_1 + writer]) {
    const waiting = readAt(key);
    if (waiting && waiting.savedAt <= savedAt) localStorage.removeItem(key);
  }
}
