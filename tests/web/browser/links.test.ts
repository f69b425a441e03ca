import { readFile } from "node:fs/promises";
import { expect } from "vitest";
import { readFragment, writeFragment } from "../../../wasm/src/link/fragment.ts";
import { damagedFragments } from "../links/damage.ts";
import released from "../links/released.json";
import { markup, markupModule, smallModule } from "../modules.ts";
import { test } from "./playground.ts";
import { copied, goTo, moduleOf, newTab, noise, reload, saved, siteOf, workOf } from "./sharing.ts";

const mine = smallModule.replaceAll("total", "mine");
const sent = { module: smallModule, passes: "LegalizeOps()", view: {}, release: "0.0.1" };
const fragment = writeFragment(sent) ?? "";

test("opens a copied link in a fresh profile", async ({ app, profile }) => {
  await app.open(markupModule, "DeadCodeElimination()\nLegalizeOps()");
  await app.choose("LegalizeOps");
  await app.display("Fold unchanged lines");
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

test("opens a link that took the punctuation of its sentence along", async ({ app }) => {
  await app.open();
  const site = siteOf(app);
  for (const ending of [".", ")", ").", ",", ">", '"', "`", "。"]) {
    await app.visit("#module=other");
    await expect.poll(() => moduleOf(app)).toBe("other");
    await goTo(app, `${site}#${fragment}${ending}`);
    await expect.poll(() => moduleOf(app)).toBe(smallModule);
  }
});

test("says where a long link may break, and offers the file", async ({ app }) => {
  const copiedWith = async (length: number, choice: string) => {
    await app.drop(`${length}.py`, smallModule + noise(length));
    await expect.poll(() => app.notice()).toContain(`Opened ${length}.py`);
    const text = await copied(app, choice);
    await expect.poll(() => app.notice()).toContain("Copied");
    return { text, notice: await app.notice() };
  };
  await app.open();
  expect((await copiedWith(3000, "Copy link")).notice).toBe("Copied the link.");
  const { text, notice } = await copiedWith(8000, "Copy link");
  expect(notice).toContain(`${text.length.toLocaleString("en")} characters: Slack splits`);
  expect(notice).not.toContain("GitHub");
  expect((await copiedWith(20_000, "Copy link")).notice).toMatch(/Slack.*GitHub/);
  const download = app.page.waitForEvent("download");
  await app.button("Save workspace").click();
  expect(await readFile(await (await download).path(), "utf8")).toContain(noise(63).trim());

  const markdown = await copiedWith(21_000, "Copy as Markdown");
  expect(markdown.notice).toContain("too long for GitHub");
  expect(markdown.text).toMatch(/^<details>.*\n\n```text\nhttp.*#v1\./);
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
  const long = smallModule + noise(63_000);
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
