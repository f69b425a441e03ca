import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "vite";
import { expect, onTestFinished, test } from "vitest";
import { checkLessons } from "../../../web/lesson-plugin.ts";

const module = "\n~~~module\nM\n~~~";

test.for([
  ["examples", "No module.", 'the step "Start" needs'],
  ["lessons", "No module.", 'the step "Start" needs'],
  ["lessons", `![](gone.svg)${module}`, "the picture gone.svg is not in lessons/"],
  ["lessons", `$\\nonsense$${module}`, "Unsupported function name"],
])("stops the build at a mistake in %s: %j", async ([folder, text, message]) => {
  const root = mkdtempSync(join(tmpdir(), "lessons-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const name of ["examples", "lessons"]) mkdirSync(join(root, name));
  writeFileSync(join(root, "index.html"), "");
  writeFileSync(join(root, folder, "mine.md"), `# Mine\n## Start\n${text}`);
  await expect(
    build({ root, configFile: false, logLevel: "silent", plugins: [checkLessons(root)] }),
  ).rejects.toThrow(new RegExp(`${folder}/mine.md: .*${message}`));
});
