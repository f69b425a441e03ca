import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { writeFragment } from "../../../wasm/src/link/fragment.ts";
import { example } from "../../../web/src/state/example.ts";
import { MockTab } from "./mock-browser.ts";

const sent = { module: "sent", passes: "", view: {}, release: "0.1.0" };
const link = writeFragment(sent) ?? "";

beforeEach(() => void vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] }));
afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllGlobals();
});

async function open(query = "") {
  const tab = new MockTab(query);
  return { tab, page: await tab.load() };
}

test("goes Back without overwriting what another tab made of the draft", async () => {
  const { tab, page } = await open();
  page.type("mine");
  const id = page.currentDraftId();
  tab.followLink(link);
  page.writeDraft(id, { ...sent, module: "the other tab's" });
  tab.back();
  page.changeView({ step: 1 });
  vi.runAllTimers();
  expect(page.module()).toBe("mine");
  expect(page.storedModules().sort()).toEqual(["mine", "the other tab's"]);
});

test("remembers that work is unsaved while an example is edited", async () => {
  const { tab, page } = await open();
  tab.quota = 1000;
  page.type("long".repeat(1000));
  await page.openNamedLesson("fusion");
  page.type("short");
  expect(page.storedModules()).toEqual(["short"]);
  expect(tab.fire("beforeunload")).toBe(false);
  page.closeLesson();
  expect(page.isUnsaved.value).toBe(true);
  page.type("short again");
  expect(tab.fire("beforeunload")).toBe(true);
});

test("goes Back to the user's own work from a link opened over an edited step", async () => {
  const { tab, page } = await open();
  tab.quota = 0;
  page.type("mine");
  await page.openNamedLesson("fusion");
  page.type("tried");
  tab.followLink(link);
  expect(page.module()).toBe("sent");
  tab.back();
  expect([page.module(), page.isUnsaved.value]).toEqual(["mine", true]);
  page.store.notice.value?.undo?.();
  expect(page.module()).toBe("tried");
});

test.for(["lesson=fusion", "example=FuseOps"])(
  "drops %s once it would cover work",
  async (name) => {
    const ways: ((opened: Awaited<ReturnType<typeof open>>) => void)[] = [
      ({ page }) => page.type("tried"),
      ({ page }) => page.closeLesson(),
      ({ page }) => page.openWorkspace(sent, "Opened."),
      ({ tab }) => tab.followLink(link),
    ];
    for (const leave of ways) {
      const { tab, page } = await open(`?${name}&theme=dark`);
      page.turnLesson(1);
      vi.runAllTimers();
      expect(tab.location.search).toContain(name);
      leave({ tab, page });
      expect(tab.location.search).toBe("?theme=dark");
      const shown = page.module();
      expect((await tab.load()).module()).toBe(shown);
    }
  },
);

test("is embedded by its query alone", async () => {
  const { page } = await open(`#${writeFragment({ ...sent, view: { mode: "embed" } })}`);
  page.type("mine");
  expect([page.shownMode.value, page.storedModules()]).toEqual(["edit", ["mine"]]);

  const embed = await open("?mode=embed");
  embed.tab.followLink(link);
  embed.page.type("mine");
  expect([embed.page.shownMode.value, embed.page.storedModules()]).toEqual(["embed", []]);
  expect(embed.page.ownWorkspace().view).toEqual({});
});

test("goes Back to the first example after a reload", async () => {
  const { tab } = await open();
  tab.followLink(link);
  const page = await tab.load();
  page.type("sent, and edited");
  tab.back();
  expect(page.store.input.value).toEqual(example);
});

test("opens a file before the compiler has loaded", async () => {
  const { page } = await open();
  await page.openModuleFile(new File(["dropped"], "model.py"));
  expect([page.store.catalogue.value, page.module()]).toEqual([null, "dropped"]);
});

test("does not take a run that is going on for one that took the tab down", async () => {
  const { tab, page } = await open();
  page.type("mine");
  page.store.busy.value = true;
  tab.followLink(link.slice(0, 10));
  expect([page.module(), page.store.heldInput.value]).toEqual(["mine", null]);
});
