import { readFile } from "node:fs/promises";
import type { Page } from "playwright-core";
import { expect } from "vitest";
import { chainModule, smallModule } from "../modules.ts";
import { seriousFindings } from "./axe.ts";
import { test } from "./playground.ts";

test.for([
  ["light", 1280],
  ["dark", 1280],
  ["light", 390],
  ["dark", 390],
] as const)(
  "axe finds nothing serious in %s at %i pixels",
  async ([colorScheme, width], { app }) => {
    const { page } = app;
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 900 });
    const scenes = {
      start: () => app.open(),
      arguments: () => app.button("Arguments of FuseOps").click(),
      picker: () => page.getByRole("combobox", { name: "Add a pass" }).click(),
      menu: () => app.button("Learn").click(),
      lesson: () => app.button("Cleaning up").click(),
      async error() {
        await app.write("Module source", smallModule.replace("relu(x)", "relu(missing)"));
        await app.alert();
      },
      present: () => app.visit("?mode=present&lesson=fusion"),
      embed: () => app.visit("?mode=embed&example=PrintIR"),
    };
    for (const [scene, enter] of Object.entries(scenes)) {
      await enter();
      await app.settled();
      expect.soft(await seriousFindings(page), scene).toEqual([]);
    }
  },
);

test("the main job can be done by keyboard alone", async ({ app }) => {
  const { page } = app;
  const { keyboard } = page;
  const tabTo = async (target: ReturnType<Page["locator"]>) => {
    for (let presses = 0; presses < 100; presses++) {
      await keyboard.press("Tab");
      if (await target.evaluate((element) => element === document.activeElement)) return;
    }
    throw new Error(`Tab does not reach ${target}`);
  };
  await app.open(chainModule(1));
  await tabTo(app.editor("Module source"));
  await keyboard.press("ControlOrMeta+a");
  await keyboard.insertText(smallModule);
  await tabTo(page.getByRole("combobox", { name: "Add a pass" }));
  for (const query of ["dce", "legal"]) {
    await keyboard.type(query);
    await keyboard.press("Enter");
  }
  await app.settled();
  await tabTo(page.getByRole("radio", { name: "Whole run" }));
  await keyboard.press("ArrowRight");
  await app.settled();
  await tabTo(page.getByLabel("Module before"));
  await tabTo(app.button("Download after"));
  const download = page.waitForEvent("download");
  await keyboard.press("Enter");
  const after = await readFile(await (await download).path(), "utf8");
  expect(after).toContain("R.multiply(total, again)");
  expect(after).not.toContain("unused");
});
