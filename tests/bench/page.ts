// `npm run bench -- page [PART...]`: how fast the built site answers, in Chromium.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { launch } from "puppeteer-core";
import { preview } from "vite";
import { choose, Failure } from "../../scripts/command.ts";
import { chromium } from "../../scripts/toolchain/chromium.ts";
import { sharedModels } from "./measure.ts";
import { DIFF, Driver, profile, splitByLanguage } from "./page-driver.ts";
import { processorTimes } from "./page-trace.ts";

const read = (name: string) => readFileSync(join(sharedModels, name), "utf8");

const WARMING_EDITS = 4;
const TIMED_EDITS = 10;
const RERUNS = 1000;
/** Three frames at 60 Hz. Nine in ten must be shorter. */
const SMOOTH_FRAME_MILLISECONDS = 50;

/** Opens the first screen, or a model with `build.passes`. */
type Visit = (model?: string) => Promise<Driver>;

const quantile = (values: number[], share: number) =>
  values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) * share)] ?? Number.NaN;
const median = (values: number[]) => quantile(values, 0.5);

let misses = 0;

function report(what: string, value: number, unit: string, target?: number) {
  const isMissed = target !== undefined && !(value <= target);
  if (isMissed) misses++;
  const verdict = target === undefined ? "" : `${isMissed ? "OVER" : "within"} ${target}`;
  const figure = value.toFixed(unit === "MB" ? 1 : 0).padStart(8);
  console.log(`${what.padEnd(52)}${figure} ${unit.padEnd(4)}${verdict}`.trimEnd());
}

async function repeat<T>(count: number, action: (number: number) => Promise<T>): Promise<T[]> {
  const results = [];
  while (results.length < count) results.push(await action(results.length));
  return results;
}

async function load(visit: Visit) {
  const times = await repeat(3, async () => {
    const driver = await visit();
    const painted = await driver.result();
    await driver.close();
    return painted;
  });
  report("First result, nothing cached", median(times), "ms", 1000);
}

async function editModel(visit: Visit, model: string, target: number) {
  const driver = await visit(model);
  const editAndRest = async (number: number) => {
    const times = await driver.edit(number);
    await driver.rest();
    return times;
  };
  await repeat(WARMING_EDITS, editAndRest);
  const edits = await repeat(TIMED_EDITS, editAndRest);
  const totals = edits.map(({ edited, painted }) => painted - edited);
  report(`${model}: key press to painted diff`, median(totals), "ms", target);

  const threads = await processorTimes(driver.page, () => repeat(TIMED_EDITS, editAndRest));
  report("  processor time in between: the page", median(threads.map(({ page }) => page)), "ms");
  report("  and the worker", median(threads.map(({ worker }) => worker)), "ms");

  // Profiling slows a run, so the parts come from edits of their own.
  let profiled = edits;
  const inWorker = splitByLanguage(
    await profile(driver.worker, async () => {
      // Without a rest, in which the worker would count the rail's lines.
      profiled = await repeat(TIMED_EDITS, (number) => driver.edit(number));
    }),
  );
  const waited = profiled.reduce((sum, { asked, answered }) => sum + answered - asked, 0);
  const transfer = Math.max(0, waited - inWorker.webAssembly - inWorker.script);
  report("  core: read, passes and print", inWorker.webAssembly / TIMED_EDITS, "ms");
  report("  diff, and the worker's other JavaScript", inWorker.script / TIMED_EDITS, "ms");
  report("  transfer", transfer / TIMED_EDITS, "ms");
  report(
    "  render and paint",
    median(edits.map(({ answered, painted }) => painted - answered)),
    "ms",
  );
  report("  workers started", await driver.workersStarted(), "", 1);
  await driver.close();
}

async function edit(visit: Visit) {
  await editModel(visit, "resnet18.py", 60);
  await editModel(visit, "llama32.py", 120);
}

async function reportFrames(driver: Driver, what: string, action: () => Promise<unknown>) {
  const start = await driver.processorMilliseconds();
  const gaps = await driver.frameGaps(action);
  const processor = (await driver.processorMilliseconds()) - start;
  report(`${what}: nine frames in ten`, quantile(gaps, 0.9), "ms", SMOOTH_FRAME_MILLISECONDS);
  report("  longest frame", quantile(gaps, 1), "ms");
  report("  main thread's processor time in all", processor, "ms");
}

async function smooth(visit: Visit) {
  const driver = await visit("llama320.py");
  const { keyboard, mouse } = driver.page;
  // Bursts of keys, with pauses in which a run starts and its result arrives.
  await reportFrames(driver, "llama320.py, typing 30 keys", () =>
    repeat(3, async () => {
      await driver.expect(DIFF);
      await keyboard.type("abcdefghij", { delay: 60 });
      await driver.result();
    }),
  );
  const scrollers = { "the panes": ".comparison", "the module": ".source-editor" };
  for (const [name, selector] of Object.entries(scrollers)) {
    await driver.rest();
    await driver.page.hover(selector);
    await reportFrames(driver, `llama320.py, scrolling ${name}`, () =>
      repeat(60, () => Promise.all([mouse.wheel({ deltaY: 120 }), sleep(16)])),
    );
  }
  await driver.close();
}

async function graph(visit: Visit) {
  const driver = await visit("llama32.py");
  let time = Number.NaN;
  const gaps = await driver.frameGaps(async () => {
    await driver.expect('[aria-busy="false"] .graph .node');
    const start = await driver.page.evaluate(() => performance.now());
    await driver.page.click("#tab-graphs");
    time = (await driver.result()) - start;
  });
  report("llama32.py: opening the graphs", time, "ms", 2000);
  report("  longest frame", quantile(gaps, 1), "ms", 200);
  await driver.close();
}

async function memory(visit: Visit) {
  const driver = await visit("resnet18.py");
  await driver.watchMemory();
  // The compilers' caches and the editor's undo history fill first.
  await repeat(RERUNS / 5, (number) => driver.edit(number));
  const before = await driver.memory();
  await repeat(RERUNS, (number) => driver.edit(number));
  const after = await driver.memory();
  for (const part of Object.keys(after) as (keyof typeof after)[]) {
    const what = `${RERUNS} reruns: ${part}, from ${(before[part] / 2 ** 20).toFixed(1)} MB, grows`;
    report(what, (after[part] - before[part]) / 2 ** 20, "MB", 1);
  }
  report("  workers started", await driver.workersStarted(), "", 1);
  await driver.close();
}

const parts = { load, edit, smooth, graph, memory };

/** The site must have been built. */
export async function benchPage(names: string[]): Promise<void> {
  const chosen = names.length > 0 ? names.map((name) => choose(parts, name)) : Object.values(parts);
  if (!existsSync(sharedModels)) throw new Failure(`the models are not in ${sharedModels}`);
  const executablePath = await chromium();
  const server = await preview({
    configFile: "web/vite.config.ts",
    preview: { host: "127.0.0.1", port: 0 },
  });
  // As in the browser tests, which Playwright starts this way: a container has no sandbox.
  const browser = await launch({ executablePath, args: ["--no-sandbox"] });
  const visit: Visit = async (model) => {
    const fragment = model ? `#passes=${encodeURIComponent(read("build.passes"))}` : "";
    const driver = await Driver.visit(browser, `${server.resolvedUrls?.local[0]}${fragment}`);
    if (model) await driver.open(read(model));
    return driver;
  };
  try {
    console.log(`${await browser.version()}; models run through build.passes.`);
    for (const part of chosen) await part(visit);
  } finally {
    await browser.close();
    await server.close();
  }
  if (misses > 0) throw new Failure(`${misses} of the figures are over their targets`);
}
