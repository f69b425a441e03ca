// A lesson, the address bar, and the user's own work under it.

import { expect } from "vitest";
import { smallModule } from "../modules.ts";
import { Playground, test } from "./playground.ts";
import { copied, drafts, expectStored, goTo, moduleOf, noise, reload, siteOf } from "./sharing.ts";

const secret = smallModule.replaceAll("total", "secret");
const tried = smallModule.replaceAll("total", "tried");

const lesson = (app: Playground) => app.page.getByRole("region", { name: "Lesson", exact: true });
const expectPart = (app: Playground, part: string) =>
  expect.poll(() => lesson(app).textContent()).toContain(part);
const next = (app: Playground) => app.button("Next part of the lesson").click();
const close = (app: Playground) => app.button("Close and return to my work").click();

async function learn(app: Playground, name: string) {
  await app.button("Learn").click();
  await app.page
    .getByRole("navigation", { name: "Learn" })
    .getByRole("button", { name, exact: true })
    .click();
}

test("holds the lesson and its part, and never the draft under it", async ({ app }) => {
  const { page } = app;
  await page.clock.install();
  await app.open();
  const site = siteOf(app);
  await app.write("Module source", secret);
  await expect.poll(() => page.url()).toContain("#v1.");
  await learn(app, "Fusion");
  expect(page.url()).toBe(`${site}?lesson=fusion&part=1`);
  await next(app);
  await next(app);
  await app.settled();
  await page.clock.runFor(3000);
  expect(page.url()).toBe(`${site}?lesson=fusion&part=3`);

  await app.button("Present").click();
  await reload(app);
  await expectPart(app, "3 of 5");
  expect(await app.button("Present").getAttribute("aria-pressed")).toBe("true");
  await page.goBack();
  await expectPart(app, "2 of 5");
  expect(page.url()).toBe(`${site}?lesson=fusion&part=2`);
  await app.button("Present").click();
  await close(app);
  await expect.poll(() => moduleOf(app)).toBe(secret);
  expect(siteOf(app)).toBe(site);
  await page.goBack();
  await expectPart(app, "2 of 5");
  await expectStored(app, secret);
});

test("keeps an edited part in the address and in a draft of its own", async ({ app, profile }) => {
  await app.open();
  await app.write("Module source", secret);
  await learn(app, "Fusion");
  await next(app);
  await app.write("Module source", tried);
  await reload(app);
  await expectPart(app, "2 of 5");
  expect(await moduleOf(app)).toBe(tried);

  const student = await goTo(await profile(), await copied(app, "Copy link"));
  await expectPart(student, "2 of 5");
  expect(await moduleOf(student)).toBe(tried);

  await close(app);
  await expect.poll(() => app.notice()).toContain("kept under Drafts");
  expect(await moduleOf(app)).toBe(secret);
  await expectStored(app, secret, tried);
  expect(await (await drafts(app)).allTextContents()).toContainEqual(
    expect.stringMatching(/^Fusion, part 2 /),
  );
});

test("says that the work is kept under an example, and keeps a link that is no draft", async ({
  app,
}) => {
  const sent = secret + noise(70_000);
  await app.open(sent, "FuseOps()");
  await learn(app, "FuseOps");
  expect(await app.notice()).toContain("Your work is kept");
  expect(app.page.url()).toMatch(/\/\?example=FuseOps$/);
  await reload(app);
  await close(app);
  await expect.poll(() => moduleOf(app)).toBe(sent);
});

test("returns to the work that the tab would have started with", async ({ app }) => {
  await app.open();
  await app.write("Module source", secret);
  await app.visit("?example=FuseOps");
  await app.write("Module source", tried);
  await reload(app);
  await close(app);
  await expect.poll(() => moduleOf(app)).toBe(secret);

  // A link after a lesson without a part is the reader's own work.
  await app.visit(`?lesson=fusion#module=${encodeURIComponent(smallModule)}`);
  expect(await moduleOf(app)).toContain("hidden");
  await reload(app);
  await close(app);
  await expect.poll(() => moduleOf(app)).toBe(smallModule);
});

test("opens an embedded lesson in a new tab at its part", async ({ app }) => {
  await app.visit("?mode=embed&lesson=fusion");
  const entries = await app.page.evaluate(() => history.length);
  await next(app);
  await next(app);
  expect(await app.page.evaluate(() => history.length)).toBe(entries);
  const opened = app.page.context().waitForEvent("page");
  await app.button("Open in a new tab").click();
  const tab = new Playground(await opened);
  await expectPart(tab, "3 of 5");
  expect(await moduleOf(tab)).toContain("hidden");
});

test("takes an address that ends a sentence, and names a part that is not there", async ({
  app,
}) => {
  await app.visit("?lesson=fusion&part=4).");
  await expectPart(app, "4 of 5");
  await app.visit("?lesson=fusion.");
  await expectPart(app, "1 of 5");
  await app.visit("?lesson=fusion&part=9");
  expect(await app.notice()).toContain("its last is part 5");
});

test.for(["embed", "edit"])("brings back a part's edits in mode=%s", async (mode, { app }) => {
  const previous = () => app.button("Previous part of the lesson").click();
  const source = async () => (await app.lines("Module source")).join("\n");
  await app.visit(`?mode=${mode}&lesson=fusion&part=2`);
  await app.write("Module source", tried);
  for (const [away, back] of [
    [() => next(app), previous],
    [previous, () => next(app)],
  ]) {
    await away();
    await expect.poll(source).toContain("hidden");
    await back();
    await expect.poll(source).toContain("tried");
  }

  await app.button("Show the original").click();
  await expect.poll(source).toContain("hidden");
  await app.button("Undo").click();
  await expect.poll(source).toContain("tried");
  await next(app);
  await previous();
  await expect.poll(source).toContain("tried");
  if (mode === "edit") await expectStored(app, tried);
});
