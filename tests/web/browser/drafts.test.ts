import { expect } from "vitest";
import { release, writeWorkspaceFile } from "../../../wasm/src/link/workspace.ts";
import { chainModule, markupModule, smallModule } from "../modules.ts";
import { type Playground, test } from "./playground.ts";
import {
  crash,
  doubleClick,
  drafts,
  expectStored,
  goTo,
  moduleOf,
  newTab,
  noise,
  reload,
  siteOf,
  storedModules,
  workOf,
} from "./sharing.ts";

const mine = smallModule.replaceAll("total", "mine");
const theirs = smallModule.replaceAll("total", "theirs");
/** Too long for the address, which would otherwise keep it. */
const long = mine + noise(100_000);

const NO_DATABASE = `IDBFactory.prototype.open = () => { throw new DOMException("no", "SecurityError"); };`;
const NO_STORAGE = `${NO_DATABASE} Object.defineProperty(window, "localStorage", {
  get() { throw new DOMException("no", "SecurityError"); } })`;
/** As when the page is gone before the browser answers. */
const NO_WRITE_ENDS = "void (IDBObjectStore.prototype.getAll = () => new Promise(() => {}))";

const warning = (app: Playground) => app.page.getByText("did not store this draft");
const secondTab = async (app: Playground) => goTo(await newTab(app), siteOf(app));

async function openWork(app: Playground, name: string, module: string, more = {}) {
  await app.drop(name, writeWorkspaceFile({ module, passes: "", view: {}, release, ...more }));
  await expect.poll(() => app.notice()).toContain(`Opened ${name}`);
}

async function inDraft(app: Playground, name: string, button: string | RegExp) {
  const row = (await drafts(app)).filter({ hasText: name });
  await row.getByRole("button", { name: button }).click();
}

/** Leaves IndexedDB about this many bytes, and localStorage none. */
async function limitStorage(app: Playground, quotaSize: number) {
  const session = await app.page.context().newCDPSession(app.page);
  const { origin } = new URL(app.page.url());
  await session.send("Storage.overrideQuotaForOrigin", { origin, quotaSize });
  await app.page.evaluate(() => localStorage.setItem("other", "x".repeat(5 * 2 ** 20 - 5000)));
}

test("keeps each tab's draft through a reload", async ({ app }) => {
  await app.open();
  await app.write("Module source", mine);
  await reload(app);
  expect(await moduleOf(app)).toBe(mine);
  const second = await secondTab(app);
  expect(await moduleOf(second)).toBe(mine);
  await second.write("Module source", markupModule);
  for (const tab of [second, app]) await reload(tab);
  expect([await moduleOf(app), await moduleOf(second)]).toEqual([mine, markupModule]);

  // Opened from the list, the first tab's draft is in both tabs.
  await inDraft(second, "Draft 1", /^Draft 1/);
  await expect.poll(() => moduleOf(second)).toBe(mine);
  await second.write("Module source", theirs);
  await expectStored(app, mine, theirs, markupModule);
  for (const tab of [second, app]) await reload(tab);
  expect([await moduleOf(app), await moduleOf(second)]).toEqual([mine, theirs]);
});

test("overwrites nothing of a tab that hears no other", async ({ app }) => {
  await app.page.context().addInitScript("BroadcastChannel.prototype.postMessage = () => {}");
  await app.open();
  await app.write("Module source", smallModule);
  await expectStored(app, smallModule);
  const second = await secondTab(app);
  await inDraft(second, "Draft 1", /^Draft 1/);
  await expect.poll(() => second.notice()).toContain("Opened Draft 1");
  await second.write("Module source", theirs);
  await expectStored(app, theirs);
  await app.page.evaluate(NO_WRITE_ENDS);
  await app.write("Module source", mine);
  for (const tab of [app, second]) await reload(tab);
  expect([await moduleOf(app), await moduleOf(second)]).toEqual([mine, theirs]);
});

test.for([
  ["short work", 0],
  ["work too long for localStorage", 6_000_000],
] as const)("keeps the last keystroke before a tab closes, in %s", async ([, length], { app }) => {
  const module = mine + noise(length);
  await app.open();
  const site = siteOf(app);
  await openWork(app, "work.relax.json", module);
  await expect.poll(async () => (await drafts(app)).count()).toBe(1);
  await app.page.keyboard.press("Escape");
  // Long work opens with its source closed.
  if (length > 0) await app.button(/^Module/).click();
  await app.editor("Module source").press("ControlOrMeta+Home");
  await app.page.evaluate(NO_WRITE_ENDS);
  const next = await newTab(app);
  await next.page.goto(`${site}licences.txt`);
  await app.page.keyboard.type("#");
  await app.page.close();
  // On a busy machine, the closing tab may still be at work.
  await next.page.waitForFunction(() => Object.keys(localStorage).join().includes("pending"));
  await goTo(next, site);
  expect((await moduleOf(next)) === `#${module}`).toBe(true);
  expect(await (await drafts(next)).count()).toBe(1);
  expect(await next.page.evaluate(() => Object.keys(localStorage).join())).not.toContain("pending");
});

test("keeps a draft that another tab deletes while this one has it open", async ({ app }) => {
  await app.open();
  await openWork(app, "long.relax.json", long);
  await expectStored(app, long);
  const second = await secondTab(app);
  await inDraft(second, "long", "Delete this draft");
  await expect.poll(() => second.notice()).toContain("open in another tab");
  await expectStored(app, long);
  await reload(app);
  expect(await moduleOf(app)).toBe(long);

  // A tab that only shows a copy of it has it open too.
  const third = await secondTab(app);
  await app.page.close();
  await expect.poll(() => second.notice()).toBe("");
  await inDraft(second, "long", "Delete this draft");
  await expect.poll(() => second.notice()).toContain("open in another tab");
  await reload(third);
  expect(await moduleOf(third)).toBe(long);
});

test("names drafts, and deletes one with a way back", async ({ app }) => {
  await app.open();
  await app.write("Module source", mine);
  await inDraft(app, "Draft 1", "Rename this draft");
  await app.page.keyboard.type("<b>Week 3</b>");
  await app.page.keyboard.press("Enter");
  await (await drafts(app)).getByText("<b>Week 3</b>").waitFor();
  await app.page.keyboard.press("Escape");
  await app.write("Module source", theirs);
  await app.button("Drafts").click();
  await app.button("New draft").click();
  await openWork(app, "sent.relax.json", markupModule);
  await reload(app);
  const [newest, ...others] = await (await drafts(app)).allTextContents();
  expect(newest).toMatch(/^sent.relax.json \(on screen\) .* · 16 lines$/);
  // One click saves both, so either may be the newer.
  expect(others.sort()).toEqual([
    expect.stringMatching(/^<b>Week 3<\/b> .* · 11 lines/),
    expect.stringMatching(/^Draft 1 .* · DeadCodeElimination\(\) LegalizeOps/),
  ]);

  await inDraft(app, "Week 3", "Delete this draft");
  await expect.poll(async () => (await drafts(app)).count()).toBe(2);
  await app.button("Undo").click();
  await expect.poll(() => app.notice()).toContain("is back");
  await inDraft(app, "Week 3", /^<b>Week 3/);
  await expect.poll(() => moduleOf(app)).toBe(theirs);
});

test("stores refused work as soon as a deletion makes room", async ({ app }) => {
  await app.open(smallModule);
  await limitStorage(app, 2_000_000);
  let module = "";
  let count = 0;
  while (!(await warning(app).isVisible())) {
    module = `# ${++count}\n${mine}${noise(400_000)}`;
    await openWork(app, `${count}.relax.json`, module);
    await expect
      .poll(async () => (await storedModules(app)).length + (await warning(app).count()))
      .toBe(count);
  }
  await inDraft(app, "1.relax.json", "Delete this draft");
  await warning(app).waitFor({ state: "detached" });
  await reload(app);
  expect((await moduleOf(app)) === module).toBe(true);
});

/** The long file is the middle one, which is not on screen. */
const dumpOf = (length: number) => ({
  dump: [0, length, 0].map((extra, step) => ({
    name: `00${step}_A.py`,
    text: chainModule(step + 1) + noise(extra),
  })),
});

test("keeps a dump that is too large for localStorage", async ({ app }) => {
  await app.open();
  await openWork(app, "dump.relax.json", chainModule(1), dumpOf(6_000_000));
  await expectStored(app, chainModule(1));
  await reload(app);
  expect((await workOf(app)).dump?.[1]?.text?.length).toBeGreaterThan(6_000_000);
});

test("shows no older work in place of a dump that it could not store", async ({ app }) => {
  await app.open(smallModule);
  await limitStorage(app, 500_000);
  await openWork(app, "older.relax.json", mine);
  await expectStored(app, mine);
  await openWork(app, "dump.relax.json", chainModule(1), dumpOf(1_000_000));
  await warning(app).waitFor();
  const dialogs: string[] = [];
  app.page.on("dialog", (dialog) => {
    dialogs.push(dialog.type());
    dialog.accept();
  });
  await app.button("Share").click();
  await reload(app);
  expect(dialogs).toEqual(["beforeunload"]);
  expect(await app.alert()).toContain("did not store the work that this tab had");
  expect(await moduleOf(app)).not.toBe(mine);
  await app.page.goBack();
  await expect.poll(() => moduleOf(app)).toBe(mine);
});

test("keeps drafts in localStorage while there is no IndexedDB, and moves them later", async ({
  app,
}) => {
  await app.page.addInitScript(NO_DATABASE);
  await app.open();
  for (const module of [theirs, long]) {
    await app.drop("mine.py", module);
    await expect.poll(() => app.notice()).toContain("Opened");
    await reload(app);
    expect(await moduleOf(app)).toBe(module);
    expect(await warning(app).count()).toBe(0);
  }
  expect(await (await drafts(app)).count()).toBe(1);
  await expectStored(await secondTab(app), long);
});

test("starts though IndexedDB never answers", async ({ app }) => {
  await app.page.addInitScript(
    "IDBFactory.prototype.open = () => Object.assign(Object.create(IDBOpenDBRequest.prototype), { addEventListener() {} })",
  );
  await app.open();
  await app.drop("mine.py", long);
  await expect.poll(() => app.notice()).toContain("Opened");
  await reload(app);
  expect(await moduleOf(app)).toBe(long);
});

test.for(["works", "is forbidden"])(
  "goes Back to a draft where storage %s",
  async (storage, { app }) => {
    const warnings = storage === "works" ? 0 : 1;
    if (warnings) await app.page.addInitScript(NO_STORAGE);
    app.page.on("dialog", (dialog) => dialog.accept());
    await app.open();
    await app.write("Module source", mine);
    await app.open(smallModule);
    await expect.poll(() => moduleOf(app)).toBe(smallModule);
    await app.write("Module source", markupModule);
    await app.page.goBack();
    await expect.poll(() => moduleOf(app)).toBe(mine);
    expect(await warning(app).count()).toBe(warnings);
    await app.page.goForward();
    await expect.poll(() => moduleOf(app)).toBe(markupModule);
    await expect.poll(() => warning(app).count()).toBe(warnings);
    await reload(app);
    expect(await moduleOf(app)).toBe(markupModule);
  },
);

test("goes Back to the first example after a reload", async ({ app }) => {
  await app.open();
  const first = await moduleOf(app);
  await app.open(smallModule);
  await reload(app);
  await app.write("Module source", mine);
  await app.page.goBack();
  await expect.poll(() => moduleOf(app)).toBe(first);
});

/** Leaves the tab in a run of `mine` that does not end. */
async function startEndlessRun(app: Playground) {
  await app.open();
  await app.page.workers()[0]?.evaluate("void (JSON.parse = () => { for (;;); })");
  await app.write("Module source", mine);
  await expectStored(app, mine);
}

test("runs a draft that another tab is still running", async ({ app }) => {
  await startEndlessRun(app);
  const second = await secondTab(app);
  expect(await second.downloaded("before")).toContain("mine");
  expect(await second.page.getByRole("alert").count()).toBe(0);
});

test("does not rerun a draft that took its tab down", async ({ app }) => {
  await startEndlessRun(app);
  const site = siteOf(app);
  await crash(app);
  const tab = await goTo(await newTab(app), site);
  await reload(tab);
  expect(await tab.alert()).toContain("has not been started again");
  expect(await tab.region("Before").textContent()).not.toContain("mine");
  await tab.button("Run it").click();
  expect(await tab.downloaded("before")).toContain("mine");
  await reload(tab);
  expect(await tab.page.getByRole("alert").count()).toBe(0);
});

async function withThreeDrafts(app: Playground) {
  await app.open();
  for (const name of ["a", "b", "c"]) await openWork(app, `${name}.json`, `# ${name}`);
  await expectStored(app, "# a", "# b", "# c");
}

test("a double click on Delete deletes one draft", async ({ app }) => {
  await withThreeDrafts(app);
  const rows = await drafts(app);
  await rows.nth(1).getByRole("button", { name: "Delete this draft" }).hover();
  await doubleClick(app, () => expect.poll(() => rows.count()).toBe(2));
  await app.button("Undo").click();
  await expectStored(app, "# a", "# b", "# c");
});

const refuse = (app: Playground, method: "get" | "delete") =>
  app.page.evaluate(
    `void (IDBObjectStore.prototype.${method} = () => { throw new DOMException("no", "UnknownError"); })`,
  );

test("a draft that cannot be read is deleted only when that is asked again", async ({ app }) => {
  await withThreeDrafts(app);
  await refuse(app, "get");
  await inDraft(app, "a.json", "Delete this draft");
  await expect.poll(() => app.notice()).toContain("a.json could not be read");
  await expectStored(app, "# a", "# b", "# c");
  await app.button("Delete anyway").click();
  await expectStored(app, "# b", "# c");
});

test("says so where the browser does not delete a draft", async ({ app }) => {
  await withThreeDrafts(app);
  await refuse(app, "delete");
  await inDraft(app, "a.json", "Delete this draft");
  await expect.poll(() => app.notice()).toBe("The browser did not delete a.json.");
  await expectStored(app, "# a", "# b", "# c");
});

const dump = [
  { name: "000_A.py", text: mine },
  { name: "001_B.py", text: theirs },
];

test.for<[string, object, (app: Playground) => Promise<void>]>([
  ["a dump that is closed", { dump }, (app) => app.button("Close the dump").click()],
  ["a dump under a dropped module", { dump }, (app) => app.drop("other.py", smallModule)],
  ["a second module", { secondModule: theirs }, (app) => app.button("Stop comparing").click()],
  [
    "a second pipeline",
    { secondPasses: "FuseOps()" },
    async (app) => {
      await app.button("Compare").click();
      await app.button(/^Two modules/).click();
    },
  ],
])("%s stays in its draft through later edits", async ([, more, leave], { app }) => {
  await app.open();
  await openWork(app, "both.json", mine, more);
  await leave(app);
  await expect.poll(() => app.notice()).not.toContain("both.json");
  await app.write("Module source", "# later");
  await expectStored(app, mine, "# later");
  await app.page.goBack();
  await expect.poll(() => workOf(app)).toMatchObject({ module: mine, ...more });
});
