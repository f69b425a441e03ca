// Serves the built site under a sub-path and drives it in Chromium as a person would.

import { execFileSync } from "node:child_process";
import { readFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import {
  type Browser,
  type BrowserContext,
  type BrowserContextOptions,
  chromium,
  type Page,
} from "playwright-core";
import { type PreviewServer, preview } from "vite";
import { afterAll, test as base, beforeAll, expect } from "vitest";
import { titlesAndStates } from "./rows.ts";

let server: PreviewServer;
let browser: Browser;

beforeAll(async () => {
  server = await preview({
    configFile: fileURLToPath(new URL("../../../web/vite.config.ts", import.meta.url)),
    base: "/some/path/",
    preview: { host: "127.0.0.1", port: 0 },
  });
  const executablePath =
    process.env.CHROMIUM || execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  browser = await chromium.launch({ executablePath });
});

afterAll(async () => {
  await browser?.close();
  await server?.close();
});

export class Playground {
  constructor(readonly page: Page) {}

  async open(module?: string, passes = "") {
    const fragment = module
      ? `#module=${encodeURIComponent(module)}&passes=${encodeURIComponent(passes)}`
      : "";
    await this.page.goto(`${server.resolvedUrls?.local[0]}${fragment}`);
    await this.settled();
  }

  /** Loads the page afresh with a query, such as `?lesson=fusion`. */
  async visit(query: string) {
    await this.page.goto(`${server.resolvedUrls?.local[0]}${query}`);
    await this.settled();
  }

  /** The result is on screen, and the parts that follow the first one have arrived. */
  settled() {
    return this.page.locator('[data-loaded] [aria-busy="false"]').waitFor();
  }

  region(name: "Module" | "Passes" | "Before" | "After") {
    return this.page.getByRole("region", { name, exact: true });
  }

  button(name: string | RegExp) {
    return this.page.getByRole("button", { name, exact: true });
  }

  editor(name: "Module source" | "Pipeline text") {
    return this.page.getByLabel(name);
  }

  async write(name: "Module source" | "Pipeline text", text: string) {
    if (name === "Module source" && !(await this.editor(name).isVisible())) {
      await this.button(/^Module|^Show the module/).click();
    }
    await this.editor(name).press("ControlOrMeta+a");
    await this.page.keyboard.insertText(text);
  }

  async lines(name: "Module source" | "Pipeline text") {
    return (await this.editor(name).locator(".cm-line").allTextContents()).filter(Boolean);
  }

  /** Read in the text view, after which the list is shown again. */
  async pipelineLines() {
    await this.button("Text").click();
    const lines = await this.lines("Pipeline text");
    await this.button("List").click();
    return lines;
  }

  /** The rail's rows, whether or not it is open. */
  async steps() {
    await this.settled();
    return this.page.locator("[role=treeitem]").evaluateAll(titlesAndStates);
  }

  async chosenStep() {
    const chosen = this.page.locator("[role=treeitem][aria-selected=true]");
    return (await chosen.evaluateAll(titlesAndStates))[0];
  }

  row(name: string) {
    const title = this.page.locator(".row-title", { hasText: new RegExp(`^${name}$`) });
    return this.page.getByRole("treeitem").filter({ has: title });
  }

  async choose(name: string) {
    await this.row(name)
      .last()
      .click({ position: { x: 70, y: 10 } });
    await this.settled();
  }

  /** One of the controls that a row shows while it is pointed at, such as "Remove". */
  async control(action: "Run" | "Arguments of" | "More for" | "Remove", name: string) {
    await this.row(name)
      .first()
      .hover({ position: { x: 70, y: 10 } });
    return this.row(name).first().getByLabel(`${action} ${name}`, { exact: true });
  }

  /** Switches an option of the Display menu, or gives it a value. */
  async display(option: string, value?: string) {
    await this.button(/^Display/).click();
    const control = this.page.getByLabel(option, { exact: true });
    await (value === undefined ? control.click() : control.selectOption(value));
    await this.page.keyboard.press("Escape");
    await this.settled();
  }

  async show(view: "Diff" | "Graphs" | "Figures" | "Check" | "Reduce") {
    await this.page.getByRole("tab", { name: view }).click();
    await this.settled();
  }

  /** The lines of a pane that a reader can see, with nothing over their starts. */
  linesInView(side: "Before" | "After") {
    return this.region(side)
      .locator(".cm-line")
      .evaluateAll((lines) =>
        lines.flatMap((line) => {
          const { left, top } = line.getBoundingClientRect();
          return line.contains(document.elementFromPoint(left + 60, top + 6))
            ? line.textContent
            : [];
        }),
      );
  }

  /** Until the panes have neither scrolled nor changed their height for some frames. */
  panesAtRest() {
    return this.page.locator(".comparison").evaluate(async (panes) => {
      for (let [last, still] = ["", 0]; still < 10; ) {
        await new Promise(requestAnimationFrame);
        const now = `${panes.scrollTop} ${panes.scrollHeight}`;
        [last, still] = [now, now === last ? still + 1 : 0];
      }
    });
  }

  /** A pane draws only the lines in view, so its whole text comes from its download. */
  async downloaded(side: "before" | "after") {
    await this.settled();
    const download = this.page.waitForEvent("download");
    await this.button(`Download ${side}`).click();
    return readFile(await (await download).path(), "utf8");
  }

  async drop(name: string, text: string, repeats = 1) {
    const dataTransfer = await this.page.evaluateHandle(
      (file) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([file.text.repeat(file.repeats)], file.name));
        return transfer;
      },
      { name, text, repeats },
    );
    await this.editor("Module source").dispatchEvent("drop", { dataTransfer });
  }

  alert() {
    return this.page.getByRole("alert").textContent();
  }

  notice() {
    return this.page.getByRole("status", { name: "Notice" }).textContent();
  }
}

interface Fixtures {
  /** Opens a tab in a new profile. */
  profile: (options?: BrowserContextOptions) => Promise<Playground>;
  app: Playground;
}

export const test = base.extend<Fixtures>({
  // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's needs from this pattern
  profile: async ({}, use) => {
    const contexts: BrowserContext[] = [];
    const uncaught: Error[] = [];
    await use(async (options) => {
      const context = await browser.newContext({
        viewport: { width: 1280, height: 900 },
        // A service worker would answer the requests that a test intercepts.
        serviceWorkers: "block",
        permissions: ["clipboard-read", "clipboard-write"],
        ...options,
      });
      contexts.push(context);
      context.on("weberror", (event) => uncaught.push(event.error()));
      return new Playground(await context.newPage());
    });
    for (const context of contexts) await context.close();
    expect(uncaught).toEqual([]);
  },
  app: async ({ profile }, use) => use(await profile()),
});
