import { randomBytes } from "node:crypto";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { preview } from "vite";
import { expect, onTestFinished } from "vitest";
import { checkFirstLoad, firstLoad } from "../../../scripts/checks/first-load.ts";
import { writeFragment } from "../../../wasm/src/link/fragment.ts";
import { smallModule } from "../modules.ts";
import { test } from "./playground.ts";
import { goTo } from "./sharing.ts";

/** The server's own record, since a page sees neither its worker's requests nor its icon's. */
async function serveAndRecord() {
  const requests: string[] = [];
  const server = await preview({
    configFile: false,
    appType: "mpa",
    build: { outDir: fileURLToPath(new URL("../../../dist/site", import.meta.url)) },
    preview: { host: "127.0.0.1", port: 0 },
    plugins: [
      {
        name: "record",
        configurePreviewServer({ middlewares }) {
          middlewares.use(({ url }, _, next) => {
            requests.push(url?.slice(1) || "index.html");
            next();
          });
        },
      },
    ],
  });
  onTestFinished(() => server.close());
  return { url: server.resolvedUrls?.local[0] ?? "", requests };
}

/** Runs in the page. The request is synchronous, so that none after it can overtake it. */
function reportFirstResult() {
  new MutationObserver((_, observer) => {
    if (!document.querySelector("[aria-label=After]")?.textContent?.includes("R.function")) return;
    observer.disconnect();
    const request = new XMLHttpRequest();
    request.open("GET", "first-result", false);
    request.send();
  }).observe(document, { subtree: true, childList: true });
}

const link = writeFragment({
  module: smallModule,
  passes: "",
  view: { fold: false },
  release: "1",
});

test.for([
  ["a first visit", ""],
  ["a link", `#${link}`],
])("%s fetches what is counted, and the rest after its result", async ([, hash], { profile }) => {
  const { url, requests } = await serveAndRecord();
  const app = await profile({ serviceWorkers: "allow", viewport: { width: 1280, height: 2000 } });
  await app.page.addInitScript(reportFirstResult);
  await goTo(app, url + hash);
  await expect.poll(() => requests).toContain("sw.js");
  expect(requests).toContain("first-result");
  expect(requests.slice(0, requests.indexOf("first-result")).sort()).toEqual(firstLoad().sort());
});

test("says so when a later part is missing, and still runs", async ({ app }) => {
  await app.page.route("**/actions-*.js", (route) => route.fulfill({ status: 404 }));
  await app.open(smallModule);
  await app.button("Share").click();
  await expect.poll(() => app.notice()).toContain("could not be loaded");
  await app.page.keyboard.press("Escape");
  expect(await app.downloaded("after")).toContain("total");
});

test("the check fails past the budget", () => {
  const site = mkdtempSync(join(tmpdir(), "relax-budget-"));
  onTestFinished(() => rmSync(site, { recursive: true }));
  mkdirSync(join(site, "assets"));
  writeFileSync(join(site, "assets/relax-core-1.wasm"), randomBytes(1_790_000));
  writeFileSync(join(site, "index.html"), "");
  checkFirstLoad(site);
  writeFileSync(join(site, "index.html"), randomBytes(10_000));
  expect(() => checkFirstLoad(site)).toThrow("past its budget");
});
