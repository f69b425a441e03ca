// Pastes a module, picks passes and reads a step in Firefox. Playwright drives only its own patched
// Firefox, so this uses Puppeteer, which drives the released one.

import { fileURLToPath } from "node:url";
import { launch } from "puppeteer-core";
import { preview } from "vite";
import { expect, onTestFinished, test } from "vitest";
import { titlesAndStates } from "../web/browser/rows.ts";
import { smallModule } from "../web/modules.ts";

test("the main job runs in Firefox", async () => {
  const server = await preview({
    configFile: fileURLToPath(new URL("../../web/vite.config.ts", import.meta.url)),
    preview: { host: "127.0.0.1", port: 0 },
  });
  onTestFinished(() => server.close());
  const browser = await launch({
    browser: "firefox",
    executablePath: process.env.FIREFOX,
    timeout: 120_000,
  });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  const uncaught: unknown[] = [];
  page.on("pageerror", (error) => uncaught.push(error));
  const texts = (selector: string) =>
    page.$$eval(selector, (elements) => elements.map((element) => element.textContent));
  const pane = async (side: string) => (await texts(`.pane.${side} .cm-line`)).join("\n");

  await page.setViewport({ width: 1280, height: 900 });
  await page.goto(`${server.resolvedUrls?.local[0]}#passes=`);
  await page.waitForSelector('[data-loaded] [aria-busy="false"]');

  await page.focus('[aria-label="Module source"]');
  const modifier = process.platform === "darwin" ? "Meta" : "Control";
  await page.keyboard.down(modifier);
  await page.keyboard.press("a");
  await page.keyboard.up(modifier);
  await page.evaluate((text) => {
    // Firefox gives a synthetic event a clipboard of its own.
    const paste = new ClipboardEvent("paste", { bubbles: true, cancelable: true });
    Object.defineProperty(paste, "clipboardData", { value: { getData: () => text } });
    document.activeElement?.dispatchEvent(paste);
  }, smallModule);
  for (const query of ["dce", "legal"]) {
    await page.type('[aria-label="Add a pass"]', query);
    await page.keyboard.press("Enter");
  }
  await expect
    .poll(() => page.$$eval("[role=treeitem]", titlesAndStates))
    .toEqual(["Whole run", "DeadCodeElimination changed", "LegalizeOps changed"]);
  await expect.poll(() => pane("after")).toContain("R.call_tir(cls.multiply, (total, again)");

  await page.click(".row-title::-p-text(DeadCodeElimination)");
  await expect.poll(() => texts(".changed-line")).toEqual([expect.stringContaining("unused")]);
  expect(await pane("after")).toContain("R.multiply(total, again)");
  expect(uncaught).toEqual([]);
});
