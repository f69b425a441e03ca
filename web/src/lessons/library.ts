// The Markdown files in web/examples/ and web/lessons/, which are built into the page.

import { type LessonKey, type NamedLesson, readLesson } from "./lesson.ts";

/** As data, so that they are in the single file too. */
const pictures = import.meta.glob<string>("../../lessons/*.{svg,png,jpg,webp}", {
  query: "?inline",
  import: "default",
  eager: true,
});

/** By file name, less the number that orders the files. */
function shelve(kind: LessonKey["kind"], files: Record<string, string>): Map<string, NamedLesson> {
  const paths = Object.keys(files).sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
  return new Map(
    paths.map((path) => {
      const name = path.replace(/^.*\/(\d+-)?|\.md$/g, "");
      const lesson = readLesson(files[path] as string, (file) => pictures[`../../lessons/${file}`]);
      return [name, { ...lesson, key: { kind, name } }];
    }),
  );
}

/** By the name of the pass or the schedule primitive. */
export const examples = shelve(
  "example",
  import.meta.glob<string>("../../examples/*.md", {
    query: "?raw",
    import: "default",
    eager: true,
  }),
);

export const primitiveExamples = [...examples.values()].filter(({ title, steps }) =>
  steps[0].input.passes.includes(`sch.${title}(`),
);

export const lessons = shelve(
  "lesson",
  import.meta.glob<string>("../../lessons/*.md", {
    query: "?raw",
    import: "default",
    eager: true,
  }),
);
