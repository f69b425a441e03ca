// Opens a lesson or an example by its name or from a file.

import { openLesson } from "../state/lesson.ts";
import { tell } from "../state/store.ts";
import { type Lesson, LessonError, MAX_LESSON_BYTES, readLesson } from "./lesson.ts";
import { examples, lessons } from "./library.ts";

export { examples, lessons };

export function openExample(pass: string) {
  const example = examples.get(pass);
  if (example) openLesson(example);
  else tell(`There is no example for ${pass}.`);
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
