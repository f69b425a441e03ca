// Keeps the user's own work apart from a lesson that is open over it.

import { computed, signal } from "@preact/signals";
import { release, type Workspace } from "../../../wasm/src/link/workspace.ts";
import { sameInput } from "../core/service.ts";
import { reading, type Work } from "../state/lesson.ts";
import { store } from "../state/store.ts";
import { writeView } from "../state/view.ts";
import { currentWorkspace } from "./current.ts";
import { TabDraft } from "./tab-draft.ts";

/** `active` takes the edits. While those are to a lesson's step, the entry's own is `setAside`. */
export const entryDrafts = signal<{ active: TabDraft; setAside?: TabDraft }>({
  active: new TabDraft(),
});

/** True while the work on screen has edits that the browser refused to store. */
export const isUnsaved = computed(() => entryDrafts.value.active.isUnsaved.value);

/** The open lesson, for as long as its step is as its author wrote it. */
export const untouchedLesson = computed(() => {
  const open = reading.value;
  const step = open?.lesson.steps[open.index];
  return open && step && sameInput(step.input, store.input.value) ? open.lesson : null;
});

const waitingWork = () => (untouchedLesson.value ? reading.value?.ownWork : undefined);

export const asWorkspace = ({ input, view }: Work): Workspace => ({
  ...input,
  view: writeView(view),
  release,
});

/** What is on screen, unless that is only a lesson being read. */
export const ownWork = (): Work =>
  waitingWork() ?? { input: store.input.value, view: store.view.value };

export const ownWorkspace = (): Workspace =>
  untouchedLesson.value ? asWorkspace(ownWork()) : currentWorkspace();

/** Gives an edited step a draft of its own, and says whose draft takes the edits if that changed. */
export function switchDraftForLesson(): "lesson" | "own" | null {
  const isEditingLesson = reading.value !== null && !untouchedLesson.value;
  const { active, setAside } = entryDrafts.peek();
  if (isEditingLesson === (setAside !== undefined)) return null;
  active.markRunning(false);
  entryDrafts.value = setAside
    ? { active: setAside }
    : { active: new TabDraft(), setAside: active };
  return setAside ? "own" : "lesson";
}
