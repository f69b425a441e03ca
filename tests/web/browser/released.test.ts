// What people stored with the first release. Its own page wrote the samples in Chromium; of the
// saved HTML file, the script, the styles and the compiler are cut out.

import { readFileSync } from "node:fs";
import { expect } from "vitest";
import { readWorkspaceFile } from "../../../wasm/src/link/workspace.ts";
import works from "../links/v1-works.json";
import { type Playground, test } from "./playground.ts";
import { crash, drafts, expectStored, goTo, newTab, reload, siteOf, workOf } from "./sharing.ts";

const modules = works.map(({ file }) => readWorkspaceFile(file).module);
const items = works.map(({ entry, draft }) => [`relax-playground.draft.${entry.draft}`, draft]);

async function expectWork(app: Playground, file: string) {
  const { release: _, result: __, ...whole } = readWorkspaceFile(file);
  await expect
    .poll(() => workOf(app))
    .toEqual({ ...whole, release: expect.any(String), result: expect.any(String) });
}

/** From a page of the site that is not the playground, which would move them at once. */
async function storeAsReleased(app: Playground, stored = items) {
  await app.open();
  const site = siteOf(app);
  await app.page.goto(`${site}licences.txt`);
  await app.page.evaluate(
    (all) => all.map(([key, text]) => localStorage.setItem(key, text)),
    stored,
  );
  return site;
}

const keysLeft = (app: Playground) => app.page.evaluate(() => Object.keys(localStorage).sort());

test("opens its links, workspace files and saved HTML", async ({ app }) => {
  await app.open();
  const site = siteOf(app);
  for (const { fragment, file } of works) {
    await goTo(app, `${site}#${fragment}`);
    await expectWork(app, file);
  }
  const html = readFileSync(new URL("../links/v1.html.txt", import.meta.url), "utf8");
  for (const [text, file] of [...works.map(({ file }) => [file, file]), [html, works[0].file]]) {
    await goTo(app, `${site}#module=&passes=`);
    await app.drop("sent", text);
    await expectWork(app, file);
  }
});

test("moves its drafts whole, and leaves alone what it cannot read", async ({ app }) => {
  const damaged = ["relax-playground.draft.0", '{"format": "relax-pl'];
  await goTo(app, await storeAsReleased(app, [...items, damaged]));
  await expectWork(app, works[works.length - 1].file);
  await expectStored(app, ...modules);
  await expect.poll(() => keysLeft(app)).toEqual([damaged[0]]);
  for (const [index, { file }] of works.entries()) {
    const name = new RegExp(`^Draft ${index + 1} `);
    await (await drafts(app)).getByRole("button", { name }).click();
    await expectWork(app, file);
  }
});

test("returns a tab of that release to its own draft, and to its own work under a lesson", async ({
  app,
}) => {
  const site = await storeAsReleased(app);
  const become = async (state: object, address: string) => {
    await app.page.evaluate((as) => history.replaceState(as.state, "", as.address), {
      state,
      address,
    });
    await reload(app);
  };
  await become(works[1].entry, site);
  await expectWork(app, works[1].file);
  await become(works[2].entry, `${site}?lesson=fusion#${works[0].fragment}`);
  await app.button("Close and return to my work").click();
  await expectWork(app, works[2].file);
});

test.for([
  ["before a draft is written", "IDBObjectStore.prototype.put"],
  ["before a written draft is removed", "Storage.prototype.removeItem"],
])("loses and doubles nothing in a crash %s", async ([, method], { app }) => {
  const site = await storeAsReleased(app);
  const dying = await newTab(app);
  const session = await dying.page.context().newCDPSession(dying.page);
  await dying.page.addInitScript(`{ const original = ${method}; let calls = 0;
    ${method} = function (...given) {
      if (++calls === 4) { console.log("now"); for (;;); }
      return original.apply(this, given);
    }; }`);
  const isMidway = dying.page.waitForEvent("console", (message) => message.text() === "now");
  await dying.page.goto(site, { waitUntil: "commit" });
  await isMidway;
  await crash(dying, session);
  const next = await goTo(await newTab(app), site);
  await expectStored(next, ...modules);
  await expect.poll(() => keysLeft(next)).toEqual([]);
});

test("moves them once, though two tabs start together", async ({ app }) => {
  const site = await storeAsReleased(app);
  await Promise.all([goTo(await newTab(app), site), goTo(app, site)]);
  await expectStored(app, ...modules);
});

test("opens them from where they are while IndexedDB has no room", async ({ app }) => {
  const site = await storeAsReleased(app);
  await app.page.addInitScript(
    `IDBObjectStore.prototype.put = () => { throw new DOMException("", "QuotaExceededError"); }`,
  );
  await goTo(app, site);
  await expectWork(app, works[works.length - 1].file);
  expect(await (await drafts(app)).count()).toBe(works.length);
  await expect.poll(() => keysLeft(app)).toEqual(items.map(([key]) => key).sort());
});

test("takes what a tab of that release writes later, beside what was edited since", async ({
  app,
}) => {
  const [key, text] = items[0];
  await goTo(app, await storeAsReleased(app, [[key, text]]));
  const writeLater = async (module: string, savedAt: number) => {
    const later = JSON.stringify({ ...JSON.parse(text), module, savedAt });
    await app.page.evaluate(([k, v]) => localStorage.setItem(k, v), [key, later]);
    await reload(app);
  };
  const { savedAt } = JSON.parse(text);
  await writeLater("# second", savedAt + 1);
  await expectStored(app, "# second");
  await (await drafts(app)).getByRole("button", { name: /^Draft 1/ }).click();
  await expect.poll(() => app.notice()).toContain("Opened Draft 1");
  await app.write("Module source", "# edited here");
  await expectStored(app, "# edited here");
  await writeLater("# third", savedAt + 2);
  await expectStored(app, "# edited here", "# third");
});
