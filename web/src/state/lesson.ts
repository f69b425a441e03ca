// The lesson or example that is open, and the user's own work, which waits meanwhile.

import { batch, signal } from "@preact/signals";
import { type Input, sameInput } from "../core/service.ts";
import { type Lesson, LessonError, MAX_LESSON_BYTES, readLesson } from "../lessons/lesson.ts";
import { lessons } from "../lessons/library.ts";
import { changeView, replaceWork, store, tell } from "./store.ts";
import type { View } from "./view.ts";

export interface Work {
  input: Input;
  view: View;
}

interface Reading {
  lesson: Lesson;
  index: number;
  ownWork: Work;
}

export const reading = signal<Reading | null>(null);

const currentWork = (): Work => ({ input: store.input.value, view: store.view.value });

/** Offers to undo if the reader had changed the step that is now left. */
function moveTo(next: Reading | null, input: Input, view: Partial<View>) {
  const left = reading.value;
  const work = currentWork();
  const step = left?.lesson.steps[left.index];
  batch(() => {
    reading.value = next;
    replaceWork(input);
    changeView({ ...view, mode: work.view.mode });
    if (!step || sameInput(step.input, work.input)) return;
    offerSetAsideStep(() => moveTo(left, work.input, work.view));
  });
}

export function offerSetAsideStep(undo: () => void) {
  store.notice.value = { message: "Your changes to the last step were set aside.", undo };
}

export function openLesson(lesson: Lesson, index = 0) {
  const step = lesson.steps[index];
  if (!step) return;
  const ownWork = reading.value?.ownWork ?? currentWork();
  moveTo({ lesson, index, ownWork }, step.input, step.view);
}

export function turnLesson(by: -1 | 1) {
  if (reading.value) openLesson(reading.value.lesson, reading.value.index + by);
}

export function closeLesson() {
  const ownWork = reading.value?.ownWork;
  if (ownWork) moveTo(null, ownWork.input, ownWork.view);
}

export async function openLessonFile(file: File) {
  await tryOpening(file.name, async () => readBounded(file));
}

/** `name` is that of a lesson built into the page, or the path of a Markdown file on its site. */
export async function openNamedLesson(name: string) {
  const builtIn = lessons.get(name);
  if (builtIn) return openLesson(builtIn);
  await tryOpening(name, async () => {
    if (!name.endsWith(".md")) {
      throw new LessonError(`the lessons are ${[...lessons.keys()].join(", ")}`);
    }
    const address = new URL(name, location.href);
    if (address.origin !== location.origin) throw new LessonError("it is on another site");
    const response = await fetch(address, { mode: "same-origin" });
    if (!response.ok) throw new LessonError(`the server answered ${response.status}`);
    return readBounded(await response.blob());
  });
}

async function readBounded(file: Blob): Promise<Lesson> {
  if (file.size > MAX_LESSON_BYTES) {
    throw new LessonError(`it is over the limit of ${MAX_LESSON_BYTES / 1024} KB`);
  }
  return readLesson(await file.text());
}

async function tryOpening(name: string, read: () => Promise<Lesson>) {
  try {
    openLesson(await read());
  } catch (error) {
    const reason = error instanceof LessonError ? error.message : "it could not be read";
    tell(`The lesson ${name} was not opened: ${reason}.`);
  }
}
