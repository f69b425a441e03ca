import { signal } from "@preact/signals";
import { type Workspace, writeWorkspaceFile } from "../../../wasm/src/link/workspace.ts";
import { type Draft, describe, newId, type Save, versionOf } from "./drafts/draft.ts";
import { keepAsPatch, keepPending } from "./drafts/pending.ts";
import { deletedHere, listDrafts, storeDraft } from "./drafts/shelf.ts";
import { tellTabs } from "./tabs.ts";

/** Space may be freed outside the page, or a while after a deletion, and nothing tells of that. */
const RETRY_MILLISECONDS = { first: 1000, most: 30_000 };

/** A closing tab has too little time to try more than this in localStorage, most likely in vain. */
const LONG_TEXT = 2 ** 21;

interface Start {
  id?: string;
  /** For when it is first stored. */
  name?: string;
  stored?: Draft;
  /** The draft that this one starts as a copy of, which stands in for it until it is edited. */
  origin?: Draft;
}

/** The draft that one entry of a tab's history writes to. */
export class TabDraft {
  readonly writer = newId();
  /** It changes when another tab's save has taken its place. */
  readonly id = signal("");
  /** Whether it holds anything that the user would miss. */
  readonly hasWork = signal(false);
  /** True while it has edits that the browser refused to store. */
  readonly isRefused = signal(false);
  readonly origin: Draft | undefined;
  #name: string;
  #stored: Draft | undefined;
  /** The newest save, until it is stored, and the one that is being written. */
  #wanted: Save | undefined;
  #writing: Save | undefined;
  /** The last that `saveAtOnce` kept. */
  #pending: Save | undefined;
  #pause = RETRY_MILLISECONDS.first;
  #retry: ReturnType<typeof setTimeout> | undefined;

  constructor({ id = newId(), name, stored, origin }: Start = {}) {
    this.id.value = stored?.id ?? id;
    this.hasWork.value = stored !== undefined;
    this.origin = origin;
    this.#name = stored?.name ?? name ?? "";
    this.#stored = stored;
  }

  /** The stored draft that the entry shows, or last saw of its own. */
  get seen() {
    return this.#stored ?? this.origin;
  }

  /** The id under which a later visit would find the entry's work. */
  get shownId() {
    return this.hasWork.value ? this.id.value : (this.origin?.id ?? this.id.value);
  }

  save(workspace: Workspace) {
    const text = writeWorkspaceFile({ ...workspace, result: undefined });
    this.#want({ text, about: describe(workspace) });
  }

  /** For a page that may be gone before a transaction ends. False where edits would be lost. */
  saveAtOnce(): boolean {
    const wanted = this.#wanted;
    if (!wanted || wanted === this.#pending) return true;
    const { seen } = this;
    // With nothing stored, a patch would rest on a write that may never end.
    const patch = () => seen && keepAsPatch(wanted, [seen, this.#writing ?? seen]);
    const whole = () => keepPending(wanted);
    const ways = wanted.text.length > LONG_TEXT ? [patch, whole] : [whole, patch];
    if (ways.some((keep) => keep())) this.#pending = wanted;
    return wanted === this.#pending;
  }

  /** Writes what is wanted, one save at a time. */
  async write(pause = RETRY_MILLISECONDS.first) {
    this.#pause = pause;
    const save = this.#wanted;
    if (!save || this.#writing) return;
    clearTimeout(this.#retry);
    this.#writing = save;
    const stored = await storeDraft(save, this.#stored);
    this.#writing = undefined;
    this.isRefused.value = !stored;
    if (stored) {
      [this.#stored, this.#name, this.id.value] = [stored, stored.name, stored.id];
      if (this.#wanted === save) this.#wanted = undefined;
    }
    if (this.#wanted !== save) this.write();
    else {
      const longer = Math.min(2 * this.#pause, RETRY_MILLISECONDS.most);
      this.#retry = setTimeout(() => this.write(longer), this.#pause);
    }
  }

  /** Stores the entry's work again if another tab has deleted it, or saved over it. */
  async keep() {
    if (this.#wanted) return this.write();
    const { seen } = this;
    if (!seen || deletedHere.has(seen.id)) return;
    const listed = await listDrafts();
    if (this.#wanted || seen !== this.seen) return;
    const now = listed.find(({ id }) => id === seen.id);
    if (now && seen === this.#stored) this.#name = now.name;
    if (listed.some((draft) => versionOf(draft) === versionOf(seen))) return;
    if (seen === this.#stored) this.#want(seen);
    else if (!now) await storeDraft(seen);
    if (!now) tellTabs("kept", { id: seen.id });
  }

  #want({ text, about }: Pick<Draft, "text" | "about">) {
    const last = this.#wanted ?? this.#stored;
    this.#wanted = {
      id: this.id.value,
      name: this.#name,
      writer: this.writer,
      savedAt: Math.max(Date.now(), (last?.savedAt ?? 0) + 1),
      about,
      text,
      base: this.#stored && versionOf(this.#stored),
    };
    this.hasWork.value = true;
    this.write();
  }
}
