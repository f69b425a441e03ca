import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "vite";
import { expect, onTestFinished, test } from "vitest";
import { checkLessons } from "../../../web/lesson-plugin.ts";

test.for(["examples", "lessons"])("stops the build at a mistake in %s", async (folder) => {
  const root = mkdtempSync(join(tmpdir(), "lessons-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const name of ["examples", "lessons"]) mkdirSync(join(root, name));
  writeFileSync(join(root, "index.html"), "");
  writeFileSync(join(root, folder, "mine.md"), "# Mine\n## Start\nNo module.");
  await expect(
    build({ root, configFile: false, logLevel: "silent", plugins: [checkLessons(root)] }),
  ).rejects.toThrow(`${folder}/mine.md: the step "Start" needs`);
});
