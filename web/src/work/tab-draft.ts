import { signal } from "@preact/signals";
import type { Workspace } from "../../../wasm/src/link/workspace.ts";
import { markRunning, newDraftId, storedText, writeDraft } from "./drafts.ts";

/** The draft that one entry of a tab's history writes to. It never overwrites another's text. */
export class TabDraft {
  id: string;
  /** The draft that this one started from, which stands in for it until it is written. */
  from: string | undefined;
  /** True while it has edits that the browser refused to store. */
  readonly isUnsaved = signal(false);
  #lastSeen: string | null;
  #marked: string | undefined;

  constructor(id = newDraftId(), from?: string) {
    this.id = id;
    this.from = from;
    this.#lastSeen = storedText(id);
  }

  get exists() {
    return this.#lastSeen !== null;
  }

  /** The id under which a later visit would find the work that is on screen. */
  get shownId() {
    return this.exists ? this.id : (this.from ?? this.id);
  }

  /** A duplicated tab starts with the same id as its original. */
  get isTakenOver() {
    const stored = storedText(this.id);
    return stored !== null && stored !== this.#lastSeen;
  }

  save(workspace: Workspace) {
    if (this.isTakenOver) this.#branch();
    const written = writeDraft(this.id, workspace);
    this.isUnsaved.value = written === undefined;
    if (written !== undefined) this.#lastSeen = written;
    // What is stored is now out of date, and must not win over the address after a reload.
    else if (this.exists) this.#branch();
  }

  markRunning(isRunning: boolean) {
    const wanted = isRunning ? this.shownId : undefined;
    if (wanted === this.#marked) return;
    if (this.#marked) markRunning(this.#marked, false);
    if (wanted) markRunning(wanted, true);
    this.#marked = wanted;
  }

  #branch() {
    this.from = this.id;
    this.id = newDraftId();
    this.#lastSeen = null;
  }
}
