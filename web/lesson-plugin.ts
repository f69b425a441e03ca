import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import temml from "temml";
import type { Plugin } from "vite";
import { LessonError, readLesson } from "./src/lessons/lesson.ts";
import { everyToken } from "./src/lessons/markdown.ts";

/** The page reads its built-in lessons as it starts, so a mistake in one must stop the build. */
export function checkLessons(root: string): Plugin {
  return {
    name: "check-lessons",
    buildStart() {
      const filesIn = (folder: string) => readdirSync(join(root, folder));
      const pictures = filesIn("lessons").filter((name) => /\.(svg|png|jpg|webp)$/.test(name));
      const files = ["examples", "lessons"].flatMap((folder) =>
        filesIn(folder).map((name) => `${folder}/${name}`),
      );
      for (const file of files.filter((name) => name.endsWith(".md"))) {
        try {
          check(readFileSync(join(root, file), "utf8"), pictures);
        } catch (error) {
          this.error(`${file}: ${(error as Error).message}`);
        }
      }
    },
  };
}

function check(markdown: string, pictures: string[]) {
  const lesson = readLesson(markdown, (name) => pictures.find((picture) => picture === name));
  for (const [name, source] of lesson.pictures) {
    if (!source) throw new LessonError(`the picture ${name} is not in lessons/`);
  }
  for (const token of everyToken(lesson.steps.flatMap(({ prose }) => prose))) {
    if (token.type !== "formula") continue;
    temml.renderToString(token.tex, { displayMode: token.isDisplayed, throwOnError: true });
  }
}
