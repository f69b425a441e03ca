import { randomBytes } from "node:crypto";
import { expect } from "vitest";
import { readFragment, writeFragment } from "../../../wasm/src/link/fragment.ts";
import { damagedFragments } from "../links/damage.ts";
import released from "../links/released.json";
import { markup, markupModule, smallModule } from "../modules.ts";
import { test } from "./playground.ts";
import { copied, goTo, moduleOf, newTab, reload, saved, siteOf, workOf } from "./sharing.ts";

const mine = smallModule.replaceAll("total", "mine");
const sent = { module: smallModule, passes: "LegalizeOps()", view: {}, release: "0.0.1" };
const fragment = writeFragment(sent) ?? "";

test("opens a copied link in a fresh profile", async ({ app, profile }) => {
  await app.open(markupModule, "DeadCodeElimination()\nLegalizeOps()");
  await app.page.getByRole("radio", { name: /LegalizeOps/ }).check();
  await app.button("Fold unchanged lines").click();
  const other = await goTo(await profile(), await copied(app, "Copy link"));
  expect(await workOf(other)).toEqual(await workOf(app));
  expect(await workOf(other)).toMatchObject({
    module: markupModule,
    view: { step: 1, fold: false },
  });
  expect(await other.downloaded("before")).toBe(await app.downloaded("before"));
  expect(await other.page.getByText("differs from the sender").count()).toBe(0);
  expect(await other.page.locator("#injected").count()).toBe(0);
});

test("opens a released link, and says when the result is not the sender's", async ({ app }) => {
  await app.open();
  const [link] = released.links;
  await goTo(app, `${siteOf(app)}#${link?.fragment}`);
  expect(await workOf(app)).toMatchObject({ module: link?.holds.module, view: link?.holds.view });

  await goTo(app, `${siteOf(app)}#${writeFragment({ ...sent, result: "00000000" })}`);
  const news = app.page.getByText("The result differs from the sender's: 0.0.1 gave");
  await news.waitFor();
  await app.write("Module source", mine);
  await app.settled();
  expect(await news.count()).toBe(0);
});

test("answers 200 damaged links with a message, and loses nothing", { timeout: 600_000 }, async ({
  app,
}) => {
  await app.open();
  const site = siteOf(app);
  await app.write("Module source", mine);
  const damaged = damagedFragments(fragment);
  expect(new Set([fragment, ...damaged]).size).toBe(201);
  const lines = await app.lines("Module source");
  for (const [index, bad] of damaged.entries()) {
    // Most arrive in the open page, and every twentieth loads it afresh.
    if (index % 20 === 0) await app.page.goto("about:blank");
    await app.page.goto(`${site}#${bad}`);
    expect(await app.alert()).toMatch(/^This link (is cut short|has been altered)/);
    expect(await app.lines("Module source")).toEqual(lines);
    await app.button("Dismiss").dispatchEvent("click");
    await app.page.getByRole("alert").waitFor({ state: "detached" });
  }
  expect(await moduleOf(app)).toBe(mine);
  expect(await moduleOf(await goTo(await newTab(app), site))).toBe(mine);
});

test.for(["works", "is forbidden"])(
  "goes Back to a draft where storage %s",
  async (storage, { app }) => {
    if (storage !== "works") {
      await app.page.addInitScript(`Object.defineProperty(window, "localStorage", {
      get() { throw new DOMException("no", "SecurityError"); } })`);
    }
    await app.open();
    await app.write("Module source", mine);
    await goTo(app, `${siteOf(app)}#${fragment}`);
    expect(await moduleOf(app)).toBe(smallModule);
    await app.write("Module source", markupModule);
    await app.page.goBack();
    await expect.poll(() => moduleOf(app)).toBe(mine);
    expect(await app.page.getByText("did not store this draft").count()).toBe(
      storage === "works" ? 0 : 1,
    );
    await app.page.goForward();
    await expect.poll(() => moduleOf(app)).toBe(markupModule);
  },
);

test("keeps each tab's draft through a reload", async ({ app }) => {
  await app.open();
  await app.write("Module source", mine);
  await reload(app);
  expect(await moduleOf(app)).toBe(mine);
  const second = await goTo(await newTab(app), siteOf(app));
  expect(await moduleOf(second)).toBe(mine);
  await second.write("Module source", markupModule);
  for (const tab of [second, app]) await reload(tab);
  expect([await moduleOf(app), await moduleOf(second)]).toEqual([mine, markupModule]);

  // Opened from the list, the first tab's draft is in both tabs.
  await second.button("Drafts").click();
  await second.button(/main · 11 lines/).click();
  expect(await moduleOf(second)).toBe(mine);
  const entry = () => app.page.evaluate(() => history.state.draft);
  const shared = await entry();
  await second.write("Module source", smallModule);
  await expect.poll(entry).not.toBe(shared);
  for (const tab of [second, app]) await reload(tab);
  expect([await moduleOf(app), await moduleOf(second)]).toEqual([mine, smallModule]);
});

test("opens a stored draft of version 1, and deletes it with a way back", async ({ app }) => {
  await app.open();
  const { key, value } = released.draft;
  await app.page.evaluate(([k = "", v = ""]) => localStorage.setItem(k, v), [key, value]);
  const tab = await goTo(await newTab(app), siteOf(app));
  expect(await moduleOf(tab)).toBe(released.links[0]?.holds.module);
  await tab.button("Drafts").click();
  await tab.button("Delete this draft").click();
  expect(await tab.page.evaluate(() => localStorage.length)).toBe(0);
  await tab.button("Undo").click();
  expect(await tab.page.evaluate((k) => localStorage.getItem(k), key)).toContain("@R.function");
});

test("does not rerun a draft that took its tab down", async ({ app }) => {
  await app.open();
  const site = siteOf(app);
  await app.page.workers()[0]?.evaluate("void (JSON.parse = () => { for (;;); })");
  await app.write("Module source", mine);
  await expect
    .poll(() => app.page.evaluate(() => Object.values(localStorage).join()))
    .toContain("mine");
  const crashed = app.page.waitForEvent("crash");
  const session = await app.page.context().newCDPSession(app.page);
  session.send("Page.crash").catch(() => {});
  await crashed;

  const tab = await goTo(await newTab(app), site);
  await reload(tab);
  expect(await tab.alert()).toContain("has not been started again");
  await tab.button("Example of FuseOps").waitFor();
  expect(await tab.page.getByRole("radio", { name: /FuseOps/ }).count()).toBe(0);
  await tab.button("Run it").click();
  expect(await tab.downloaded("before")).toContain("mine");
  await reload(tab);
  expect(await tab.page.getByRole("alert").count()).toBe(0);
});

test("updates the address after a pause, not for each key", async ({ app }) => {
  await app.page.clock.install();
  await app.open(smallModule);
  await app.page.clock.pauseAt(Date.now() + 600_000);
  let updates = 0;
  app.page.on("framenavigated", () => updates++);
  await app.editor("Module source").press("ControlOrMeta+End");
  const comment = "# thirty keys, one after other";
  for (const key of comment) {
    await app.page.keyboard.type(key);
    await app.page.clock.runFor(200);
  }
  expect(updates).toBe(0);
  await app.page.clock.resume();
  const inAddress = () => readFragment(new URL(app.page.url()).hash.slice(1)).module;
  await expect.poll(inAddress).toContain(comment);
});

test("sends what is too long for a link as a workspace file", async ({ app, profile }) => {
  const long = `${smallModule}${randomBytes(30_000).toString("hex").replace(/.{60}/g, "# $&\n")}`;
  await app.open(smallModule, "LegalizeOps()");
  await app.drop("long.py", long);
  await expect.poll(() => app.notice()).toContain("Opened");
  await app.button("Copy link").click();
  await expect.poll(() => app.notice()).toContain("too long for a link");
  const file = await saved(app, "Save workspace");

  const other = await profile();
  await other.open(mine);
  await other.drop("cut.relax.json", file.slice(0, 500));
  await expect.poll(() => other.notice()).toContain("damaged");
  await other.drop("work.relax.json", file);
  await expect.poll(() => other.notice()).toContain("Opened");
  await reload(other);
  expect(await workOf(other)).toMatchObject({ module: long, passes: "LegalizeOps()" });
  await other.page.goBack();
  await expect.poll(() => moduleOf(other)).toBe(mine);
});

test("copies the run as Markdown, Python and a command", async ({ app }) => {
  await app.open(markupModule, `DeadCodeElimination\n# ${markup}`);
  const markdown = await copied(app, "Copy as Markdown");
  expect(markdown).toContain(`(<${await copied(app, "Copy link")}>)`);
  expect(markdown).toContain(`\`\`\`\`python\nDeadCodeElimination\n# ${markup}\n\`\`\`\`\n`);
  expect(markdown).toMatch(/^- +unused: /m);
  expect(await copied(app, "Copy as Python")).toContain(
    "relax.transform.DeadCodeElimination()(mod)",
  );
  expect(await copied(app, "Copy as command")).toContain(`\n${markupModule}MODULE_2\n`);
});

test("keeps the draft apart from an example, and from edits to it", async ({ app }) => {
  await app.open();
  const site = siteOf(app);
  await app.write("Module source", mine);
  await goTo(app, `${site}?example=FuseOps`);
  await goTo(app, `${site}?example=FuseTIR&mode=embed`);
  expect(await moduleOf(await goTo(app, site))).toBe(mine);

  await app.write("Module source", `# still\n${mine}`);
  await app.button(/^Learn/).click();
  await app
    .button(/^FuseOps/)
    .first()
    .click();
  await app.settled();
  await app.write("Module source", smallModule);
  await reload(app);
  expect(await moduleOf(app)).toBe(smallModule);
  const stored: string[] = await app.page.evaluate(() => Object.values(localStorage));
  const modules = stored.map((text) => JSON.parse(text).module);
  expect(modules.sort()).toEqual([`# still\n${mine}`, mine, smallModule].sort());
});
