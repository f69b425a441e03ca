// The Markdown files in web/examples/ and web/lessons/, which are built into the page.

import { type Lesson, readLesson } from "./lesson.ts";

/** By file name, less the number that orders the files. */
function shelve(files: Record<string, string>): Map<string, Lesson> {
  const paths = Object.keys(files).sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
  return new Map(
    paths.map((path) => [
      path.replace(/^.*\/(\d+-)?|\.md$/g, ""),
      readLesson(files[path] as string),
    ]),
  );
}

/** By the name of the pass. */
export const examples = shelve(
  import.meta.glob<string>("../../examples/*.md", {
    query: "?raw",
    import: "default",
    eager: true,
  }),
);

export const lessons = shelve(
  import.meta.glob<string>("../../lessons/*.md", {
    query: "?raw",
    import: "default",
    eager: true,
  }),
);
