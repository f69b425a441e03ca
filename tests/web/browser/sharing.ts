// What the tests of links, drafts and offline use do again and again.

import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import type { CDPSession } from "playwright-core";
import { expect } from "vitest";
import { readWorkspaceFile } from "../../../wasm/src/link/workspace.ts";
import { Playground } from "./playground.ts";

export async function goTo(app: Playground, url: string) {
  await app.page.goto(url);
  await app.settled();
  return app;
}

export async function reload(app: Playground) {
  await app.page.reload();
  await app.settled();
}

export const newTab = async (app: Playground) => new Playground(await app.page.context().newPage());

export const siteOf = (app: Playground) => app.page.url().replace(/#.*/, "");

async function choose(app: Playground, choice: string) {
  if (choice !== "Copy link") await app.button("Share").click();
  await app
    .button(new RegExp(`^${choice}`))
    .first()
    .click();
}

export async function copied(app: Playground, choice: string) {
  await app.settled();
  await app.page.evaluate(() => navigator.clipboard.writeText(""));
  await choose(app, choice);
  const read = () => app.page.evaluate(() => navigator.clipboard.readText());
  await expect.poll(read).not.toBe("");
  return read();
}

export async function saved(app: Playground, choice: string) {
  const download = app.page.waitForEvent("download");
  await choose(app, choice);
  return readFile(await (await download).path(), "utf8");
}

/** The whole of the work, which the editors draw only in part. */
export const workOf = async (app: Playground) =>
  readWorkspaceFile(await saved(app, "Save workspace"));

export const moduleOf = async (app: Playground) => (await workOf(app)).module;

/** Ends the tab as running out of memory would, without any event. */
export async function crash({ page }: Playground, session?: CDPSession) {
  const crashed = page.waitForEvent("crash");
  (session ?? (await page.context().newCDPSession(page))).send("Page.crash").catch(() => {});
  await crashed;
}

/** The modules of the drafts that are in IndexedDB, sorted. */
export async function storedModules({ page }: Playground): Promise<string[]> {
  const texts = await page.evaluate<string[]>(`new Promise((resolve) => {
    indexedDB.open("relax-playground").onsuccess = ({ target: { result: database } }) => {
      const all = database.transaction("texts").objectStore("texts").getAll();
      all.onsuccess = () => resolve(all.result);
    };
  })`);
  return texts.map((text) => readWorkspaceFile(text).module).sort();
}

export const expectStored = (app: Playground, ...modules: string[]) =>
  expect.poll(() => storedModules(app)).toEqual(modules.sort());

/** Opens the list of drafts, and gives its rows. */
export async function drafts(app: Playground) {
  const list = app.page.getByRole("list", { name: "Drafts" });
  if (!(await list.isVisible())) await app.button("Drafts").click();
  await list.waitFor();
  return list.getByRole("listitem");
}

/** Comments that no compression shortens, of about this many characters. */
export const noise = (length: number) =>
  createHash("shake256", { outputLength: 30 * Math.ceil(length / 63) })
    .digest("hex")
    .replace(/.{60}/g, "# $&\n");

/** Into whatever has the focus. */
export async function paste({ page }: Playground, text: string) {
  await page.evaluate((pasted) => navigator.clipboard.writeText(pasted), text);
  await page.keyboard.press("ControlOrMeta+v");
}

/** Both clicks land on one spot, with `between` for the page to change under the pointer. */
export async function doubleClick({ page }: Playground, between: () => Promise<unknown>) {
  for (const clickCount of [1, 2]) {
    await page.mouse.down({ clickCount });
    await page.mouse.up({ clickCount });
    await between();
  }
}
