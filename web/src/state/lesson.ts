// Moves into a lesson or an example, through its parts, and back to the user's own work.

import type { Side } from "../diff/align.ts";
import type { NamedLesson } from "../lessons/lesson.ts";
import { goHome, isPartUntouched, offerBack, openOriginalPart, openPart } from "../work/history.ts";
import { reading, visit } from "../work/visit.ts";
import { isEmbedded } from "./mode.ts";
import { store, tell } from "./store.ts";

export { reading };

const KEPT = "Your changes to that part are kept under Drafts.";

export function openLesson(lesson: NamedLesson, index = 0) {
  if (!lesson.steps[index]) return;
  const left = visit.value;
  const wasEdited = isEmbedded ? !isPartUntouched() : left.draft.hasWork.value;
  openPart({ lesson, index });
  if (!isPartUntouched()) {
    store.notice.value = {
      message: "This part has your changes.",
      action: ["Show the original", openOriginalPart],
    };
  } else if (left.reading && wasEdited) {
    if (isEmbedded) tell("Your changes to that part are kept until you leave or reload this page.");
    else offerBack(KEPT);
  } else if (!left.reading && store.mode.value === "edit") {
    tell(`Your work is kept. Close the ${lesson.key.kind} to return to it.`);
  }
}

export function turnLesson(by: -1 | 1) {
  if (reading.value) openLesson(reading.value.lesson, reading.value.index + by);
}

export async function closeLesson() {
  const left = visit.value;
  await goHome();
  if (left !== visit.value && left.draft.hasWork.value) offerBack(KEPT);
}

/** The line that the open part names, while its own step is the chosen one. */
export function placeOfPart(texts: Record<Side, string>): { side: Side; line: number } | undefined {
  const part = reading.value?.lesson.steps[reading.value.index];
  if (!part?.at || part.view.step !== store.view.value.step) return undefined;
  return (["after", "before"] as const)
    .map((side) => ({
      side,
      line: texts[side].split("\n").findIndex((line) => line.includes(part.at)),
    }))
    .find(({ line }) => line >= 0);
}
