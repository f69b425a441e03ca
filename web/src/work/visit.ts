// A visit is one entry of the tab's history: its work, the draft that takes its edits, and the part
// of a lesson that it stands at. No visit ever writes to another's work.

import { computed, signal } from "@preact/signals";
import { release, sameInput, type Workspace } from "../../../wasm/src/link/workspace.ts";
import type { NamedLesson } from "../lessons/lesson.ts";
import { TabDraft } from "./tab-draft.ts";

export interface Reading {
  lesson: NamedLesson;
  index: number;
}

/** What `history.state` holds, so that the visit is found again. Version 1 has `draft` and `from`. */
export interface Entry {
  version?: number;
  draft?: string;
  writer?: string;
  /** The draft that it shows a copy of. */
  from?: string;
  /** Absent until it has work of its own. */
  work?: "saved" | "refused";
  /** In a lesson: how the part is looked at, and the user's own work. */
  view?: object;
  home?: Home;
}

/** The entry that closing a lesson returns to, and the link that its address had. */
export interface Home {
  entry: Entry;
  fragment: string;
}

export interface Visit {
  draft: TabDraft;
  /** As it was on arrival, or when it was last left. */
  workspace: Workspace;
  reading?: Reading;
  home?: Home;
}

export const visit = signal<Visit>({
  draft: new TabDraft(),
  workspace: { module: "", passes: "", view: {}, release },
});

/** Those since the page loaded, so that Back needs no storage. The latest shown is last. */
export const visits = new Set<Visit>();

export const reading = computed(() => visit.value.reading);

/** True while the work on screen has edits that the browser refused to store. */
export const isUnsaved = computed(() => visit.value.draft.isRefused.value);

/** The visit that an entry stands for, if it has been on screen since the page loaded. */
export function visitOf({ draft: id, writer }: Entry): Visit | undefined {
  // Closing a lesson makes a second entry for one visit, and a reload renews the writer of one.
  const all = [...visits];
  return (
    all.find(({ draft }) => draft.writer === writer) ??
    all.findLast(({ draft }) => draft.id.value === id)
  );
}

/** The draft on screen, and the user's own under a lesson. */
export function openDrafts(): TabDraft[] {
  const { draft, home } = visit.value;
  const own = home && visitOf(home.entry);
  return own ? [draft, own.draft] : [draft];
}

export function entryOf({ draft, home }: Visit): Entry {
  const own = home && visitOf(home.entry);
  const work = draft.isRefused.value ? "refused" : "saved";
  return {
    version: 2,
    draft: draft.id.value,
    writer: draft.writer,
    from: draft.origin?.id,
    work: draft.hasWork.value ? work : undefined,
    home: own ? { ...home, entry: entryOf({ ...own, home: undefined }) } : home,
  };
}

/** A lesson's part as its author wrote it. */
export function partWorkspace({ lesson, index }: Reading): Workspace {
  const { input, view } = lesson.steps[index] ?? lesson.steps[0];
  return { ...input, view, release };
}

export const isSameLesson = ({ lesson: a }: Reading, { lesson: b }: Reading) =>
  a.key.kind === b.key.kind && a.key.name === b.key.name;

/** The latest visit to a part, if it was left with edits. */
export function editedVisitTo(part: Reading): Visit | undefined {
  const written = partWorkspace(part);
  // A lesson's file may have been opened again with other texts.
  const isPart = (own: Reading) =>
    isSameLesson(own, part) && own.index === part.index && sameInput(partWorkspace(own), written);
  const latest = [...visits].findLast(({ reading }) => reading && isPart(reading));
  return latest && !sameInput(latest.workspace, written) ? latest : undefined;
}

export function nameOfPart({ lesson, index }: Reading): string {
  if (lesson.key.kind === "example") return `Example of ${lesson.title}`;
  return `${lesson.title}, part ${index + 1}`;
}
