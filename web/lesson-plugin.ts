import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Plugin } from "vite";
import { LessonError, readLesson } from "./src/lessons/lesson.ts";

/** The page reads its built-in lessons as it starts, so a mistake in one must stop the build. */
export function checkLessons(root: string): Plugin {
  return {
    name: "check-lessons",
    buildStart() {
      const files = ["examples", "lessons"].flatMap((folder) =>
        readdirSync(join(root, folder)).map((name) => `${folder}/${name}`),
      );
      for (const file of files.filter((name) => name.endsWith(".md"))) {
        try {
          readLesson(readFileSync(join(root, file), "utf8"));
        } catch (error) {
          if (!(error instanceof LessonError)) throw error;
          this.error(`${file}: ${error.message}`);
        }
      }
    },
  };
}
