import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { build, type Plugin, preview } from "vite";
import { afterAll, expect, onTestFinished } from "vitest";
import { release } from "../../../wasm/src/link/workspace.ts";
import { markup, markupModule, smallModule } from "../modules.ts";
import { type Playground, test } from "./playground.ts";
import { expectStored, goTo, moduleOf, newTab, reload, saved, workOf } from "./sharing.ts";

const inProject = (path: string) => fileURLToPath(new URL(`../../../${path}`, import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), "relax-offline-"));
afterAll(() => rmSync(scratch, { recursive: true }));

const mine = smallModule.replaceAll("total", "mine");

async function serve(outDir: string) {
  const server = await preview({
    configFile: false,
    appType: "mpa",
    base: "/deep/er/",
    build: { outDir },
    preview: { host: "127.0.0.1", port: 0 },
  });
  onTestFinished(() => server.close());
  return { url: server.resolvedUrls?.local[0] ?? "", stop: () => server.close() };
}

const cached = (app: Playground) =>
  expect
    .poll(() => app.page.evaluate(() => navigator.serviceWorker.controller?.state))
    .toBe("activated");

/** Gathers the requests that are not below `home`, and what the page's policy refuses. */
function watchStrays(app: Playground, home: string): string[] {
  const strays: string[] = [];
  app.page.context().on("request", (request) => {
    if (!request.url().startsWith(home) && !/^(data|blob):/.test(request.url())) {
      strays.push(request.url());
    }
  });
  app.page.on("console", (message) => {
    if (message.text().includes("Content Security Policy")) strays.push(message.text());
  });
  return strays;
}

async function runsInjectedScript(app: Playground) {
  return app.page.evaluate(() => {
    const script = document.createElement("script");
    script.textContent = "document.body.id = 'ran'";
    document.head.append(script);
    return document.body.id === "ran";
  });
}

async function expectLessonsWhole(app: Playground, page: string) {
  await goTo(app, `${page}?lesson=fusion`);
  const picture = app.page.getByRole("img", { name: /^Apart/ });
  await picture.evaluate((image) => (image as HTMLImageElement).decode());
  await goTo(app, `${page}?lesson=gradients`);
  await app.button("Next part of the lesson").click();
  await reload(app);
  await app.page.locator("math", { hasText: "guess" }).waitFor();
}

function fileHolding(name: string, html: string) {
  writeFileSync(join(scratch, name), html);
  return pathToFileURL(join(scratch, name)).href;
}

test("stays below its own path, and works with the server stopped", async ({ profile }) => {
  const server = await serve(inProject("dist/site"));
  const app = await profile({ serviceWorkers: "allow" });
  const strays = watchStrays(app, server.url);
  await goTo(app, server.url);
  await cached(app);
  await app.drop("mine.py", mine);
  await expect.poll(() => app.notice()).toContain("Opened");
  await server.stop();
  await expect(fetch(server.url)).rejects.toThrow();

  await reload(app);
  expect(await app.downloaded("before")).toContain("mine");
  await app.button("Learn").click();
  await app.button("Fusion").waitFor();
  await app.page.keyboard.press("Escape");
  const tab = await goTo(await newTab(app), `${server.url}?from=course#passes=LegalizeOps`);
  expect(await tab.downloaded("after")).toContain("R.call_tir");
  const copy = await goTo(
    await profile(),
    fileHolding("offline.html", await saved(app, "Save as HTML")),
  );
  expect(await moduleOf(copy)).toBe(mine);
  await expectLessonsWhole(app, server.url);
  expect(strays).toEqual([]);
  expect(await runsInjectedScript(app)).toBe(false);
});

test("runs from one file, and saves copies that hold the work", async ({ profile }) => {
  const home = pathToFileURL(scratch).href;
  const app = await profile({ offline: true });
  const strays = watchStrays(app, home);
  const product = readFileSync(inProject("dist/relax-playground.html"), "utf8");
  await goTo(app, fileHolding("product.html", product));
  expect(await app.downloaded("after")).toContain("fused_");
  const passes = `LegalizeOps()\n# ${markup}`;
  const fields = `module=${encodeURIComponent(markupModule)}&passes=${encodeURIComponent(passes)}`;
  await goTo(app, `${home}/product.html#${fields}`);
  await app.choose("LegalizeOps");
  await app.settled();
  const work = await workOf(app);
  expect(work).toMatchObject({ module: markupModule, view: { step: 0 } });

  const html = await saved(app, "Save as HTML");
  const copy = await goTo(await profile({ offline: true }), fileHolding("copy.html", html));
  expect(await workOf(copy)).toEqual(work);
  expect(await copy.downloaded("after")).toContain("R.call_tir");
  expect(await copy.page.locator("#injected").count()).toBe(0);
  expect(await saved(copy, "Save as HTML")).toBe(html);
  await copy.write("Module source", mine);
  await reload(copy);
  expect(await moduleOf(copy)).toBe(mine);
  await expectStored(copy, mine);
  expect(strays).toEqual([]);
  expect(await runsInjectedScript(copy)).toBe(false);

  await goTo(app, `${home}/product.html?example=FuseOps`);
  await app.show("Graphs");
  await app.page.locator(".view svg text").first().waitFor();
  await expectLessonsWhole(app, `${home}/product.html`);
  expect(strays).toEqual([]);
});

/** The same sources as release 0.0.1, whose scripts therefore have other names. */
async function buildOlderRelease(outDir: string) {
  const older = (): Plugin => ({
    name: "older-release",
    enforce: "pre",
    load: (id) => (id === inProject("package.json") ? '{"version": "0.0.1"}' : null),
  });
  await build({
    configFile: inProject("web/vite.config.ts"),
    logLevel: "error",
    plugins: [older()],
    worker: { rollupOptions: { output: { entryFileNames: "assets/worker-older.js" } } },
    build: { outDir, minify: false },
  });
}

test("moves every tab from an older release to this one, whole", { timeout: 600_000 }, async ({
  profile,
}) => {
  const site = join(scratch, "site");
  await buildOlderRelease(site);
  const olderPage = readFileSync(join(site, "index.html"));
  const server = await serve(site);
  const app = await goTo(await profile({ serviceWorkers: "allow" }), server.url);
  await cached(app);
  await app.write("Module source", mine);
  const second = await goTo(await newTab(app), server.url);
  await second.write("Module source", markupModule);

  const install = () =>
    app.page.evaluate(async () => {
      const registration = await navigator.serviceWorker.ready;
      await registration.update();
      const worker = registration.installing ?? registration.waiting;
      if (worker?.state === "installing") {
        await new Promise((resolve) => worker.addEventListener("statechange", resolve));
      }
      return worker?.state ?? "redundant";
    });

  // Half of the upload: the new files, but for the page itself.
  rmSync(site, { recursive: true });
  cpSync(inProject("dist/site"), site, { recursive: true });
  writeFileSync(join(site, "index.html"), olderPage);
  expect(await install()).toBe("redundant");
  await reload(second);
  expect(await workOf(second)).toMatchObject({ release: "0.0.1", module: markupModule });

  cpSync(inProject("dist/site"), site, { recursive: true });
  await expect.poll(install).toBe("installed");
  await reload(second);
  expect((await workOf(second)).release).toBe("0.0.1");
  expect(await second.downloaded("before")).toContain("total");

  await server.stop();
  const reloads = [app, second].map(({ page }) => page.waitForEvent("load", { timeout: 0 }));
  await second.button("Reload").click();
  await Promise.all(reloads);
  expect(await workOf(app)).toMatchObject({ release, module: mine });
  expect(await workOf(second)).toMatchObject({ release, module: markupModule });
  expect(await app.downloaded("before")).toContain("mine");
  const assets = await app.page.evaluate(async () => {
    const stores = await Promise.all((await caches.keys()).map((name) => caches.open(name)));
    const requests = await Promise.all(stores.map((store) => store.keys()));
    return requests.flat().flatMap(({ url }) => /assets\/([^?]*)/.exec(url)?.[1] ?? []);
  });
  expect(assets.sort()).toEqual(readdirSync(join(site, "assets")).sort());
});
