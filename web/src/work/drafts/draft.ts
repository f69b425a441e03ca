// What a draft is, and the one rule by which a save finds its place among the stored ones.

import { bytesToHex } from "@noble/hashes/utils.js";
import type { Workspace } from "../../../../wasm/src/link/workspace.ts";

/** All that the list of drafts shows, which is kept apart from the long text. */
export interface Summary {
  id: string;
  name: string;
  /** Who saved it last: one history entry, in one load of the page. A writer has one draft. */
  writer: string;
  /** In milliseconds since 1970. It grows with each of a writer's saves. */
  savedAt: number;
  /** A few words on what it holds. */
  about: string;
}

export interface Draft extends Summary {
  /** A workspace file's. */
  text: string;
}

/** A draft on its way to the store. Its id and name are wishes, and the name may be "". */
export interface Save extends Draft {
  /** The version that it was made from, and so may replace. */
  base?: string;
}

export const newId = () => bytesToHex(crypto.getRandomValues(new Uint8Array(8)));

export const versionOf = ({ writer, savedAt }: Pick<Summary, "writer" | "savedAt">) =>
  `${writer}-${savedAt}`;

/**
 * A save replaces its writer's earlier one, or the version that it was made from, and never text
 * that its writer has not seen. Gives one of `stored` itself where that is as new, so saving twice
 * does no harm.
 */
export function place(save: Save, stored: Summary[]): Summary {
  const { writer, savedAt, about } = save;
  const own = stored.find((draft) => draft.writer === writer);
  if (own && own.savedAt >= savedAt) return own;
  const holder = stored.find(({ id }) => id === save.id);
  const replaced = own ?? (holder && versionOf(holder) === save.base ? holder : undefined);
  const id = replaced?.id ?? (holder ? versionOf(save) : save.id);
  const name = replaced?.name ?? unusedName(holder?.name ?? save.name, stored);
  return { id, name, writer, savedAt, about };
}

function unusedName(wish: string, stored: Summary[]): string {
  const taken = new Set(stored.map(({ name }) => name));
  if (wish && !taken.has(wish)) return wish;
  const stem = wish.replace(/ \(\d+\)$/, "");
  const numbered = (count: number) => (stem ? `${stem} (${count + 1})` : `Draft ${count}`);
  let count = 1;
  while (taken.has(numbered(count))) count++;
  return numbered(count);
}

export function describe({ module, passes, dump }: Workspace): string {
  if (dump) return `A dump of ${dump.length} files`;
  const lines = module.trimEnd().split("\n").length;
  const pipeline = passes.trim().slice(0, 120).replace(/\s+/g, " ");
  return `${lines} ${lines === 1 ? "line" : "lines"}${pipeline && ` · ${pipeline}`}`;
}
