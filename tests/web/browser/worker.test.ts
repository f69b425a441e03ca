// No input is known to trap or hang the core, so these tests break the running worker instead: it
// calls JSON.parse on every answer from the core. Only a new worker can then give a result.

import type { Page } from "playwright-core";
import { expect } from "vitest";
import { smallModule } from "../modules.ts";
import { test } from "./playground.ts";

const TRAP = 'throw new WebAssembly.RuntimeError("unreachable");';
const HANG = 'console.log("hanging"); for (;;);';

async function breakWorker(page: Page, fault: string) {
  await page.workers()[0].evaluate(`void (JSON.parse = () => { ${fault} })`);
}

const hanging = (page: Page) =>
  page.waitForEvent("console", (message) => message.text() === "hanging");

const edited = `# edited\n${smallModule}`;
const renamed = smallModule.replaceAll("total", "recovered");

test("replaces the worker after a trap", async ({ app }) => {
  await app.open(smallModule, "DeadCodeElimination()");
  await breakWorker(app.page, TRAP);
  await app.write("Module source", edited);
  expect(await app.alert()).toContain("crashed on this input (unreachable)");
  expect(await app.region("After").textContent()).toContain("total");
  expect(await app.lines("Module source")).toContain("# edited");

  await app.write("Module source", renamed);
  expect(await app.downloaded("after")).toContain("recovered");
  expect(await app.page.getByRole("alert").count()).toBe(0);
});

test("stops a run that does not end", async ({ app }) => {
  await app.page.clock.install();
  await app.open(smallModule, "DeadCodeElimination()");
  await breakWorker(app.page, HANG);
  await Promise.all([hanging(app.page), app.write("Module source", edited)]);
  await app.page.clock.fastForward("00:31");
  expect(await app.alert()).toContain("stopped after 30 seconds");
  await expect.poll(() => app.page.workers().length).toBe(0);

  await app.write("Module source", renamed);
  expect(await app.downloaded("after")).toContain("recovered");
});

test("drops a long run for a newer edit, without a message", async ({ app }) => {
  await app.open(smallModule, "DeadCodeElimination()");
  await breakWorker(app.page, HANG);
  await Promise.all([hanging(app.page), app.write("Module source", edited)]);
  await app.write("Module source", renamed);
  expect(await app.downloaded("after")).toContain("recovered");
  await expect.poll(() => app.page.workers().length).toBe(1);
  expect(await app.page.getByRole("alert").count()).toBe(0);
});

test.for(["**/worker-*.js", "**/*.wasm"])("says when %s is missing", async (pattern, { app }) => {
  await app.page.route(pattern, (route) => route.fulfill({ status: 404 }));
  await app.open(smallModule);
  expect(await app.alert()).toContain("could not be loaded");
  await app.page.unroute(pattern);
  await app.button("Run again").click();
  expect(await app.downloaded("after")).toContain("total");
});
