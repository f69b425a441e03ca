// A lesson file and the pictures chosen with it. The tab keeps them, for a reload and for Back.

import { base64 } from "@scure/base";
import { parseJson } from "../../../wasm/src/link/workspace.ts";
import { attempt } from "../state/attempt.ts";
import { type Lesson, LessonError, readLesson } from "./lesson.ts";

const KEPT = "relax-playground.lesson.";

/** In base64, this much fits sessionStorage. */
const MAX_PICTURE_BYTES = 2 ** 20 * 1.5;

export interface LessonFile {
  markdown: string;
  /** Data URLs, by file name. */
  pictures: Record<string, string>;
}

export async function readPictures(files: File[]): Promise<LessonFile["pictures"]> {
  if (files.reduce((total, { size }) => total + size, 0) > MAX_PICTURE_BYTES) {
    throw new LessonError(`its pictures are over the limit of ${MAX_PICTURE_BYTES / 2 ** 20} MB`);
  }
  const reading = files.map(async (file) => {
    const data = base64.encode(new Uint8Array(await file.arrayBuffer()));
    return [file.name, `data:${file.type};base64,${data}`];
  });
  return Object.fromEntries(await Promise.all(reading));
}

/** A chosen file has no folder, so a picture is found by its name alone. */
export const lessonIn = ({ markdown, pictures }: LessonFile): Lesson =>
  readLesson(markdown, (path) => {
    const name = attempt(() => decodeURIComponent(path.replace(/.*\//, ""))) ?? path;
    return Object.hasOwn(pictures, name) ? pictures[name] : undefined;
  });

export function keepInTab(name: string, file: LessonFile) {
  attempt(() => {
    // An earlier version must not stand in for one that does not fit.
    sessionStorage.removeItem(KEPT + name);
    sessionStorage.setItem(KEPT + name, JSON.stringify(file));
  });
}

export const keptInTab = (name: string) =>
  parseJson(attempt(() => sessionStorage.getItem(KEPT + name)) ?? "") as LessonFile | undefined;
