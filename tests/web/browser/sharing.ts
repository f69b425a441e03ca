// What the tests of links, drafts and offline use do again and again.

import { readFile } from "node:fs/promises";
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
