// No input is known to trap or hang the core, so these tests break the running worker instead: it
// calls JSON.parse on every answer from the core. Only a new worker can then give a result.

import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import type { Page } from "playwright-core";
import { type Plugin, preview } from "vite";
import { expect, onTestFinished } from "vitest";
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

test("shows how far the download is, and tries a stalled one again", async ({ app }) => {
  const { url, release } = await serveHalfOfTheCore();
  await app.page.clock.install();
  await app.page.goto(url);
  const progress = app.page.getByRole("progressbar", { name: "Download of the compiler" });
  await expect.poll(() => progress.getAttribute("value")).toBe("50");
  expect(await app.button("Try again").count()).toBe(0);
  await app.page.clock.fastForward("00:11");
  expect(await app.alert()).toContain("stalled at 50%");
  release();
  await app.button("Try again").click();
  expect(await app.downloaded("after")).toContain("fused_matmul_add_relu");
  expect(await progress.count()).toBe(0);
});

/** Until `release`, a request for the core gets its first half and then nothing. */
async function serveHalfOfTheCore() {
  const outDir = fileURLToPath(new URL("../../../dist/site", import.meta.url));
  let stalls = true;
  const stall: Plugin = {
    name: "stall",
    configurePreviewServer({ middlewares }) {
      middlewares.use(({ url = "" }, response, next) => {
        if (!stalls || !url.endsWith(".wasm")) return next();
        const bytes = readFileSync(outDir + url);
        response.writeHead(200, { "content-type": "application/wasm" });
        response.write(bytes.subarray(0, Math.ceil(bytes.length / 2)));
      });
    },
  };
  const server = await preview({
    configFile: false,
    build: { outDir },
    preview: { host: "127.0.0.1", port: 0 },
    plugins: [stall],
  });
  onTestFinished(() => server.close());
  const release = () => {
    stalls = false;
  };
  return { url: server.resolvedUrls?.local[0] ?? "", release };
}

test("does not blame an argument for a worker that fails", async ({ app }) => {
  await app.open(smallModule, 'ApplyPassToFunction(LegalizeOps(), "main")');
  await app.page.locator('[data-counting="false"]').waitFor();
  await (await app.control("Arguments of", "ApplyPassToFunction")).click();
  await breakWorker(app.page, TRAP);
  const field = app.page.getByLabel("transform", { exact: true });
  await field.fill("FuseOps(2)");
  await field.press("Enter");
  await app.page.getByText("Not applied: the compiler did not answer").waitFor();
  await field.press("Enter");
  await app.page.locator(".row-name", { hasText: "FuseOps(2)" }).waitFor();
});
