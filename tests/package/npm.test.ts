// The npm package, installed from `npm pack`'s file, or from $GIT_URL.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Browser, chromium } from "playwright-core";
import { build, createServer, type InlineConfig, preview } from "vite";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { findOnPath, root } from "../../scripts/command.ts";
import { lowered, project, read, run, write } from "./project.ts";
import { flags, members, typeNames, valueNames } from "./released.ts";

const installed = join(project, "node_modules/relax-playground");
const command = (name: string) => join(project, "node_modules/.bin", name);
let browser: Browser;

async function installPacked() {
  const pack = ["pack", "--ignore-scripts", "--json", "--pack-destination", project];
  const [{ filename, size }] = JSON.parse(await run("npm", pack, {}, root));
  console.log(`${filename} has ${size.toLocaleString("en")} bytes`);
  // No compiler can be found on this PATH.
  const PATH = join(project, "programs");
  mkdirSync(PATH);
  for (const name of ["node", "npm", "sh"]) symlinkSync(findOnPath(name) ?? "", join(PATH, name));
  await run("npm", ["install", "--prefer-offline", `./${filename}`], { PATH });
}

beforeAll(async () => {
  write("package.json", '{ "type": "module" }');
  const { GIT_URL, CHROMIUM = findOnPath("chromium") } = process.env;
  await (GIT_URL ? run("npm", ["install", "--allow-git=root", GIT_URL]) : installPacked());
  browser = await chromium.launch({ executablePath: CHROMIUM });
});

afterAll(() => browser?.close());

async function visit(url: string) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 2000 } });
  page.setDefaultTimeout(120_000);
  onTestFinished(() => page.close());
  await page.goto(url);
  return page;
}

async function expectBothPagesToRun(
  server: Awaited<ReturnType<typeof preview | typeof createServer>>,
) {
  onTestFinished(() => server.close());
  for (const name of ["page.html", "worker.html"]) {
    const page = await visit(`${server.resolvedUrls?.local[0]}${name}`);
    expect(await page.locator("pre:not(:empty)").textContent(), name).toContain(lowered);
  }
}

const local = { host: "127.0.0.1", port: 0 };
const vite: InlineConfig = { configFile: false, root: project, appType: "mpa", logLevel: "warn" };
const serveFolder = (outDir: string) => preview({ ...vite, build: { outDir }, preview: local });

test("brings one library, and the WebAssembly once beside the command", () => {
  const manifest = JSON.parse(read("node_modules/relax-playground/package.json"));
  expect(Object.keys(manifest.dependencies)).toEqual(["sirv"]);
  expect(manifest.license).toBe("Apache-2.0");
  expect(read("node_modules/relax-playground/LICENSE")).toContain("Apache License");
  expect(read("node_modules/relax-playground/dist/site/licences.txt")).toContain("Niels Lohmann");
  const files = readdirSync(installed, { recursive: true, encoding: "utf8" });
  expect(files.filter((file) => /\.(wasm|html|cpp)$/.test(file)).sort()).toEqual([
    expect.stringMatching(/^dist\/site\/assets\/relax-core-.*\.wasm$/),
    "dist/site/index.html",
  ]);
});

test("has every page and picture that its manual links to", () => {
  const pages = readdirSync(join(installed, "docs")).filter((name) => name.endsWith(".md"));
  const targets = ["README.md", ...pages.map((name) => `docs/${name}`)].flatMap((page) => {
    const prose = readFileSync(join(installed, page), "utf8").replace(/`[^`\n]+`/g, "");
    const links = prose.matchAll(/\]\(([\w/-]+\.\w+)[#)]/g);
    return [...links].map(([, target]) => join(dirname(page), target));
  });
  expect(targets).toContain("docs/screenshot.png");
  expect(targets.filter((target) => !existsSync(join(installed, target)))).toEqual([]);
});

test("has nothing to build where npm prepares its unpacked folder", async () => {
  const script = join(installed, "scripts/prepare.mjs");
  expect(await run("node", [script], { npm_config_local_prefix: project })).toBe("");
});

test("lets a program go on after the WebAssembly has failed to load", async () => {
  const script = `import { loadCore } from "relax-playground";
    for (const wasm of ["absent.wasm", "model.py"]) {
      await loadCore({ wasm }).catch(({ message }) => console.log(message));
    }
    console.log((await loadCore()).run("").ok);`;
  expect(await run("node", ["--input-type=module", "-e", script])).toMatch(
    /^cannot load .*absent\.wasm.*\ncannot load .*CompileError.*\nfalse\n$/,
  );
});

test("the manual's command and its script for Node print the same module", async () => {
  const printed = await run("sh", ["command.sh"], { npm_config_offline: "true" });
  expect(printed).toContain(lowered);
  expect((await run("node", ["node.mjs"])).trimEnd()).toBe(printed.trimEnd());
});

test.for(flags)("relax-opt takes %s", async ([args, expected]) => {
  write("lower.passes", "LegalizeOps()");
  expect(await run("sh", ["-c", `exec 2>&1; "$0" ${args}`, command("relax-opt")])).toContain(
    expected,
  );
});

test("the released flags are all those that --help names", async () => {
  const flagsIn = (text: string) => new Set(text.match(/--[a-z][a-z-]*/g));
  const held = flagsIn(flags.map(([args]) => args).join(" "));
  expect(flagsIn(`--help ${await run(command("relax-opt"), ["--help"])}`)).toEqual(held);
});

test("exports its released names", async () => {
  const script = `import * as api from "relax-playground";
    const core = await api.loadCore();
    console.log(JSON.stringify([api, core, core.run("", "")].map(Object.keys)));`;
  const names = JSON.parse(await run("node", ["--input-type=module", "-e", script]));
  expect(names).toEqual(
    [valueNames, members.Core, members.Run].map((held) => expect.arrayContaining(held)),
  );
});

test.for([
  ["nodenext", "nodenext"],
  ["bundler", "esnext"],
])("has its released types under %s", async ([resolution, module]) => {
  write(
    "typed.ts",
    `import { ${valueNames} } from "relax-playground";
    import type { ${typeNames} } from "relax-playground";
    const core: Pick<Core, "${members.Core.join('" | "')}"> = await loadCore();
    const run: Pick<Run, "${members.Run.join('" | "')}"> = core.run("", "");
    export const text: string = run.print(0, { dialect: DIALECTS[0] }).text;
    // @ts-expect-error: the types of the files that index.d.ts imports have not become any.
    run.print(0, { dialect: "0.1" });`,
  );
  const options = `--noEmit --strict --target es2022 --lib es2022 --module ${module}`.split(" ");
  const tsc = join(root, "node_modules/.bin/tsc");
  expect(await run(tsc, [...options, "--moduleResolution", resolution, "typed.ts"])).toBe("");
});

test("runs in a page and in a worker without a bundler", async () => {
  for (const name of ["page.html", "worker.html", "model.py", "node_modules/relax-playground"]) {
    cpSync(join(project, name), join(project, "plain", name), { recursive: true });
  }
  const path = /"\.\/node_modules[^"]*"/.exec(read("page.html"))?.[0] ?? "";
  write("plain/worker.js", read("worker.js").replace('"relax-playground"', path));
  await expectBothPagesToRun(await serveFolder("plain"));
});

test("runs in a page and in a worker that Vite has built", async () => {
  const input = ["page.html", "worker.html"].map((name) => join(project, name));
  await build({ ...vite, build: { outDir: "built", rollupOptions: { input } } });
  write("built/model.py", read("model.py"));
  await expectBothPagesToRun(await serveFolder("built"));
});

test("runs in a page and in a worker under Vite's development server", async () => {
  const optimizeDeps = { exclude: ["relax-playground"], entries: [] };
  const server = await createServer({ ...vite, optimizeDeps, server: local });
  await expectBothPagesToRun(await server.listen());
});

test("serves the site, which runs a model", async () => {
  const server = spawn(command("relax-playground"), ["--port", "0"], { cwd: project });
  onTestFinished(() => void server.kill());
  const [announced] = await once(server.stdout, "data");
  const [url, port = ""] = /http:\/\/localhost:(\d+)\//.exec(announced) ?? [];
  const model = encodeURIComponent(read("model.py"));
  const page = await visit(`${url}#module=${model}&passes=LegalizeOps()`);
  await page.getByRole("region", { name: "After" }).getByText("call_tir").waitFor();

  const again = (...args: string[]) => run(command("relax-playground"), args);
  await expect(again("--port", port)).rejects.toThrow("Choose another port");
  await expect(again("--port", "eighty")).rejects.toThrow("needs a number");
  await expect(again("--colour")).rejects.toThrow("usage: relax-playground");
});
