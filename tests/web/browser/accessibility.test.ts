import { readFile } from "node:fs/promises";
import type { Page } from "playwright-core";
import { expect } from "vitest";
import { chainModule, residualBlock, smallModule } from "../modules.ts";
import { seriousFindings } from "./axe.ts";
import { test } from "./playground.ts";

const GROUPED = `n = 1
# Normalize()
with PassContext(opt_level=3):
    get_pipeline("zero")
`;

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
    const openSheet = async (name: string) => {
      if (width < 700) await app.button(`Show the ${name}`).click();
    };
    const scenes = {
      start: () => app.open(),
      async arguments() {
        await openSheet("passes");
        await (await app.control("Arguments of", "FuseOps")).click();
      },
      picker: () => page.getByRole("combobox", { name: "Add a pass" }).click(),
      async display() {
        await page.keyboard.press("Escape");
        await app.button(/^Display/).click();
      },
      async outline() {
        await page.keyboard.press("Escape");
        await app.button(/^Outline/).click();
      },
      async groups() {
        await app.open(residualBlock, GROUPED);
        await app.choose("FuseOps");
        await openSheet("passes");
        await app.button(/^Notes/).click();
        await page.locator("[data-note]").first().waitFor();
      },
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
  await tabTo(app.row("Whole run"));
  await keyboard.press("ArrowDown");
  await app.settled();
  await tabTo(page.getByLabel("Module before"));
  await tabTo(app.button("Download after"));
  const download = page.waitForEvent("download");
  await keyboard.press("Enter");
  const after = await readFile(await (await download).path(), "utf8");
  expect(after).toContain("R.multiply(total, again)");
  expect(after).not.toContain("unused");
});
