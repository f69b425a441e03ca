// Finds the visit that a history entry and its address stand for.

import { isWorkspace, type Link } from "../../../wasm/src/link/fragment.ts";
import { readWorkspaceFile, release, type Workspace } from "../../../wasm/src/link/workspace.ts";
import type { LessonKey, NamedLesson } from "../lessons/lesson.ts";
import { attempt } from "../state/attempt.ts";
import { example, OPENING_STEP } from "../state/example.ts";
import { isEmbedded } from "../state/mode.ts";
import { lessonInAddress, linkInAddress } from "./address.ts";
import type { Draft, Summary } from "./drafts/draft.ts";
import { listDrafts, readDraft } from "./drafts/shelf.ts";
import { TabDraft } from "./tab-draft.ts";
import {
  type Entry,
  type Home,
  nameOfPart,
  partWorkspace,
  type Reading,
  type Visit,
  visitOf,
} from "./visit.ts";

export interface Sources {
  /** The work that a saved HTML file holds. */
  packed: Workspace | null;
  /** Rejects with a message for the user. */
  findLesson: (key: LessonKey) => Promise<NamedLesson>;
}

export interface Arrival {
  visit: Visit;
  /** Why the work is not what the entry or its link had. */
  problem?: string;
  notice?: string;
}

export const starter: Workspace = { ...example, view: { step: OPENING_STEP }, release };

const NOT_STORED = "The browser did not store the work that this tab had, so it is not here.";
const NOT_FOUND = "The draft that this tab showed is no longer in the browser's storage.";
const NOT_LATEST = "The browser did not store your last edits. This is the draft before them.";

/** `previous` is given for a link that is followed within the page. */
export async function findVisit(
  entry: Entry,
  sources: Sources,
  previous?: Visit,
): Promise<Arrival> {
  const known = visitOf(entry);
  if (known) return { visit: known };
  const { link, damage } = linkInAddress();
  const named = lessonInAddress();
  const { reading, notice } = named ? await findPart(named, sources) : {};
  // An address from a course page, or from version 1, has the user's own work under the lesson.
  const coversWork = reading && named?.part === null && entry.version !== 2;
  const { visit, problem } = coversWork
    ? await findWork({}, undefined, reading, sources)
    : await findWork(entry, link, reading, sources, previous);
  if (reading) {
    const fragment = coversWork && link ? location.hash : "";
    const covered = coversWork && (entry.draft || link) ? { entry, fragment } : undefined;
    visit.reading = reading;
    visit.home = covered ?? entry.home ?? previous?.home ?? (await firstHome(sources));
  }
  const damaged = damage && `${damage} Your own work is untouched.`;
  return { visit, notice, problem: problem ?? damaged };
}

async function findPart(
  { key, part }: { key: LessonKey; part: string | null },
  { findLesson }: Sources,
): Promise<{ reading?: Reading; notice?: string }> {
  try {
    const lesson = await findLesson(key);
    const index = Number(part ?? 1) - 1;
    if (lesson.steps[index]) return { reading: { lesson, index } };
    const notice = `This lesson has no such part; its last is part ${lesson.steps.length}.`;
    return { reading: { lesson, index: 0 }, notice };
  } catch (error) {
    return { notice: (error as Error).message };
  }
}

/** The entry's draft comes first, then its link, its lesson, and the work that it started from. */
async function findWork(
  entry: Entry,
  link: Link | undefined,
  reading: Reading | undefined,
  { packed }: Sources,
  previous?: Visit,
): Promise<Arrival> {
  const name = reading && nameOfPart(reading);
  const isRefused = entry.work === "refused";
  const own = entry.draft
    ? await open(
        (listed) =>
          listed.find(({ writer }) => writer === (entry.writer ?? entry.draft)) ??
          listed.find(({ id }) => id === entry.draft),
      )
    : undefined;
  const linked = link?.module === undefined ? undefined : workspaceOf(link, starter);
  if (linked && (!own || isRefused)) {
    const draft = new TabDraft({ id: own ? undefined : entry.draft, name });
    if (isRefused) draft.save(linked);
    return { visit: { draft, workspace: linked } };
  }
  if (own) {
    const visit = { draft: new TabDraft({ stored: own.draft }), workspace: own.workspace };
    return { visit, problem: isRefused ? NOT_LATEST : undefined };
  }

  const problem = entry.work && (isRefused ? NOT_STORED : NOT_FOUND);
  const start = (workspace: Workspace, origin?: Draft): Arrival => ({
    visit: {
      draft: new TabDraft({ id: entry.draft, name, origin }),
      workspace: link ? workspaceOf(link, workspace) : workspace,
    },
    problem,
  });
  if (reading) {
    const part = partWorkspace(reading);
    return start({ ...part, view: entry.view ?? part.view });
  }
  if (previous) return start(previous.workspace, previous.draft.seen);
  // Later, the newest draft would pass for work that is missing.
  const isFirstVisit = entry.version === undefined && !packed;
  const origin = await open((listed) =>
    isFirstVisit ? listed[0] : listed.find(({ id }) => id === entry.from),
  );
  if (!origin)
    return { ...start(packed ?? starter), problem: problem ?? (entry.from && NOT_FOUND) };
  const view = { ...origin.workspace.view, mode: "edit" };
  return { ...start({ ...origin.workspace, view }, origin.draft), problem: problem && NOT_LATEST };
}

/** Where a tab starts at a lesson: the work that it would have started with, before any edit. */
async function firstHome({ packed }: Sources): Promise<Home> {
  const [newest] = packed || isEmbedded ? [] : await listDrafts();
  return { entry: { version: 2, from: newest?.id }, fragment: "" };
}

async function open(choose: (listed: Summary[]) => Summary | undefined) {
  if (isEmbedded) return undefined;
  const draft = await readDraft(choose(await listDrafts()));
  const workspace = draft && attempt(() => readWorkspaceFile(draft.text));
  return workspace && { draft, workspace };
}

/** A link that a script wrote may leave the module as it is. */
const workspaceOf = (link: Link, { module }: Workspace): Workspace =>
  isWorkspace(link) ? link : { module, view: {}, release, ...link };
