// The lesson or example that is open, and the user's own work, which waits meanwhile.

import { batch, signal } from "@preact/signals";
import { type Input, sameInput } from "../core/service.ts";
import type { Lesson } from "../lessons/lesson.ts";
import { changeView, replaceWork, store } from "./store.ts";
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
