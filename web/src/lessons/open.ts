// Finds a lesson or an example by its name, or opens one from files.

import { openLesson } from "../state/lesson.ts";
import { tell } from "../state/store.ts";
import { keepInTab, keptInTab, lessonIn, readPictures } from "./from-disk.ts";
import {
  type Lesson,
  LessonError,
  type LessonKey,
  MAX_LESSON_BYTES,
  type NamedLesson,
  readLesson,
} from "./lesson.ts";
import { examples, lessons, primitiveExamples } from "./library.ts";

export { examples, lessons, primitiveExamples };

/** Before the name of a lesson from the user's disk. */
const FROM_FILE = "file:";

/** The page waits for a lesson that its address names. */
const FETCH_MILLISECONDS = 20_000;

/** Rejects with a message for the user. */
export async function findLesson(key: LessonKey): Promise<NamedLesson> {
  const { kind, name } = key;
  const builtIn = (kind === "example" ? examples : lessons).get(name);
  if (builtIn) return builtIn;
  if (kind === "example") throw new LessonError(`There is no example for ${name}.`);
  const isFromFile = name.startsWith(FROM_FILE);
  try {
    return { ...(isFromFile ? keptLesson(name) : await fetchLesson(name)), key, isFromFile };
  } catch (error) {
    throw new LessonError(whyNotOpened(name, error));
  }
}

/** One Markdown file, and any pictures that it shows. */
export async function openLessonFiles(files: File[]) {
  const pictures = files.filter(({ type }) => type.startsWith("image/"));
  const [text, ...others] = files.filter((file) => !pictures.includes(file));
  if (!text || others.length > 0) return tell("Choose one Markdown file, and its pictures.");
  try {
    const file = { markdown: await readBounded(text), pictures: await readPictures(pictures) };
    const lesson = lessonIn(file);
    const name = FROM_FILE + text.name;
    keepInTab(name, file);
    openLesson({ ...lesson, key: { kind: "lesson", name }, isFromFile: true });
    const missing = [...lesson.pictures].flatMap(([path, source]) => (source ? [] : path));
    if (missing.length > 0)
      tell(`To see ${missing.join(", ")}, choose the pictures with the lesson.`);
  } catch (error) {
    tell(whyNotOpened(text.name, error));
  }
}

function keptLesson(name: string): Lesson {
  const file = keptInTab(name);
  if (!file) throw new LessonError("choose its file under Learn, Open a lesson file");
  return lessonIn(file);
}

/** `path` is that of a Markdown file on the page's site, where its pictures must be too. */
async function fetchLesson(path: string): Promise<Lesson> {
  if (!path.endsWith(".md")) {
    throw new LessonError(`the lessons are ${[...lessons.keys()].join(", ")}`);
  }
  const address = new URL(path, location.href);
  if (address.origin !== location.origin) throw new LessonError("it is on another site");
  const signal = AbortSignal.timeout(FETCH_MILLISECONDS);
  const response = await fetch(address, { mode: "same-origin", signal });
  if (!response.ok) throw new LessonError(`the server answered ${response.status}`);
  return readLesson(await readBounded(await response.blob()), (name) => {
    const picture = URL.canParse(name, address) ? new URL(name, address) : undefined;
    return picture?.origin === location.origin ? picture.href : undefined;
  });
}

async function readBounded(file: Blob): Promise<string> {
  if (file.size > MAX_LESSON_BYTES) {
    throw new LessonError(`it is over the limit of ${MAX_LESSON_BYTES / 1024} KB`);
  }
  return file.text();
}

function whyNotOpened(name: string, error: unknown): string {
  const reason = error instanceof LessonError ? error.message : "it could not be read";
  return `The lesson ${name} was not opened: ${reason}.`;
}
