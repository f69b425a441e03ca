// Drives the built site in Chromium, and watches it from outside: the page holds no timing code.

import { setTimeout as sleep } from "node:timers/promises";
import type { Browser, CDPSession, Page, Protocol } from "puppeteer-core";

/** Times by the page's clock. */
export interface Watch {
  workersStarted: number;
  edited: number;
  asked: number;
  answered: number;
  /** When each frame since the last `frames.length = 0` began, while `isFilming`. */
  frames: number[];
  isFilming: boolean;
  /** Resolves to the time at which the next finished result has been painted. */
  painted(selector: string): Promise<number>;
  result: Promise<number>;
}

declare const watch: Watch;

/** As text, since a function would be compiled with helpers that the page lacks. */
const WATCH = `
  const watch = (window.watch = { workersStarted: 0, frames: [] });
  addEventListener("keydown", ({ timeStamp }) => {
    console.timeStamp("edited");
    Object.assign(watch, { edited: timeStamp, asked: 0 });
  }, true);
  window.Worker = class extends Worker {
    constructor(...args) {
      super(...args);
      watch.workersStarted++;
    }
  };
  const { postMessage, addEventListener: listen } = MessagePort.prototype;
  MessagePort.prototype.postMessage = function (...args) {
    watch.asked ||= performance.now();
    postMessage.apply(this, args);
  };
  const noteAnswer = () => (watch.answered = performance.now());
  MessagePort.prototype.addEventListener = function (...args) {
    listen.call(this, "message", noteAnswer);
    listen.apply(this, args);
  };
  // A task that is posted from an animation frame runs once that frame has been painted.
  watch.painted = (selector) =>
    new Promise((resolve) => {
      const observer = new MutationObserver(() => {
        if (!document.querySelector(selector)) return;
        observer.disconnect();
        const after = () => {
          console.timeStamp("painted");
          resolve(performance.now());
        };
        requestAnimationFrame(() => scheduler.postTask(after, { priority: "user-blocking" }));
      });
      observer.observe(document, { subtree: true, attributeFilter: ["aria-busy"] });
    });
  watch.result = watch.painted('.comparison[aria-busy="false"] .cm-line');
`;

/** A new window first loads pages of Chromium's own, which keep two processors busy. */
const WINDOW_OPENING_MILLISECONDS = 4000;

export const DIFF = '.comparison[aria-busy="false"]';

/**
 * For the worker. The core's memory shows in each string that is read from it; Chromium's
 * Runtime.queryObjects, which would find it directly, crashes in a worker.
 */
const WATCH_MEMORY = `
  const { decode } = TextDecoder.prototype;
  TextDecoder.prototype.decode = function (bytes) {
    self.memoryBytes = Math.max(self.memoryBytes ?? 0, bytes.buffer.byteLength);
    return decode.call(this, bytes);
  };
`;

export class Driver {
  private constructor(
    readonly page: Page,
    readonly session: CDPSession,
  ) {}

  /** In a new profile, so that nothing is cached. */
  static async visit(browser: Browser, url: string): Promise<Driver> {
    const page = await (await browser.createBrowserContext()).newPage();
    page.setDefaultTimeout(120_000);
    await page.setViewport({ width: 1280, height: 900 });
    await page.evaluateOnNewDocument(WATCH);
    const driver = new Driver(page, await page.createCDPSession());
    await driver.session.send("Performance.enable", { timeDomain: "threadTicks" });
    await sleep(WINDOW_OPENING_MILLISECONDS);
    await page.goto(url);
    await driver.result();
    return driver;
  }

  close = () => this.page.browserContext().close();

  result = () => this.page.evaluate(() => watch.result);

  expect = (selector: string) =>
    this.page.evaluate((wanted) => {
      watch.result = watch.painted(wanted);
    }, selector);

  /** Drops the module on the page, and puts the cursor at the end of its last function's name. */
  async open(module: string) {
    await this.expect(DIFF);
    await this.page.$eval(
      '[aria-label="Module source"]',
      (editor, text) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([text], "model.py"));
        editor.dispatchEvent(
          new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }),
        );
      },
      module,
    );
    await this.result();
    await this.page.focus('[aria-label="Module source"]');
    await this.page.waitForSelector("html[data-loaded]");
    const { keyboard } = this.page;
    const modifier = process.platform === "darwin" ? "Meta" : "Control";
    await keyboard.down(modifier);
    await keyboard.press("f");
    await keyboard.up(modifier);
    await keyboard.type(module.match(/def \w+/g)?.at(-1) ?? "");
    for (const key of ["Enter", "Escape", "ArrowRight"] as const) await keyboard.press(key);
    await this.rest();
  }

  /** Renames the function, which changes both panes. Even edits type a letter, and odd ones delete it. */
  async edit(number: number) {
    await this.expect(DIFF);
    await this.page.keyboard.press(number % 2 === 0 ? "x" : "Backspace");
    return this.page.evaluate(async () => {
      const painted = await watch.result;
      if (document.querySelector(".stale:not(.line-counts), .problems .error"))
        throw new Error("the edit failed");
      return { painted, edited: watch.edited, asked: watch.asked, answered: watch.answered };
    });
  }

  /** Until the workers and then the page have nothing to do. */
  async rest() {
    await this.page.waitForSelector('[data-counting="false"]');
    for (const worker of this.page.workers()) await worker.evaluate("0");
    await this.page.evaluate(
      "new Promise((resolve) => setTimeout(requestIdleCallback, 200, resolve))",
    );
  }

  workersStarted = () => this.page.evaluate(() => watch.workersStarted);

  /** The milliseconds from each frame to the next while `action` runs. */
  async frameGaps(action: () => Promise<unknown>): Promise<number[]> {
    await this.page.evaluate(`
      Object.assign(watch, { frames: [], isFilming: true });
      (function film() {
        watch.frames.push(performance.now());
        if (watch.isFilming) requestAnimationFrame(film);
      })();
    `);
    await action();
    const frames = await this.page.evaluate(
      () => Object.assign(watch, { isFilming: false }).frames,
    );
    return frames.slice(1).map((time, index) => time - (frames[index] as number));
  }

  /** Of the page's main thread so far. Unlike the clock, it does not depend on the machine's load. */
  async processorMilliseconds(): Promise<number> {
    const { metrics } = await this.session.send("Performance.getMetrics");
    return 1000 * (metrics.find(({ name }) => name === "TaskDuration")?.value ?? Number.NaN);
  }

  get worker(): CDPSession {
    const [worker] = this.page.workers();
    if (!worker) throw new Error("the page has no worker");
    return worker.client;
  }

  watchMemory = () => this.worker.send("Runtime.evaluate", { expression: `{${WATCH_MEMORY}}` });

  /** In bytes, after collecting garbage. A run must have followed `watchMemory`. */
  async memory() {
    const heapOf = async (session: CDPSession) => {
      await session.send("HeapProfiler.collectGarbage");
      return (await session.send("Runtime.getHeapUsage")).usedSize;
    };
    const { worker } = this;
    const { result } = await worker.send("Runtime.evaluate", { expression: "self.memoryBytes" });
    return {
      webAssembly: Number(result.value),
      "worker's heap": await heapOf(worker),
      "page's heap": await heapOf(this.session),
    };
  }
}

export async function profile(session: CDPSession, action: () => Promise<unknown>) {
  await session.send("Profiler.enable");
  await session.send("Profiler.start");
  await action();
  return (await session.send("Profiler.stop")).profile;
}

/** Milliseconds in WebAssembly, and in everything else but waiting. */
export function splitByLanguage({
  nodes,
  samples = [],
  timeDeltas = [],
}: Protocol.Profiler.Profile) {
  const frames = new Map(nodes.map(({ id, callFrame }) => [id, callFrame]));
  const split = { webAssembly: 0, script: 0 };
  samples.forEach((id, index) => {
    const { url = "", functionName } = frames.get(id) ?? {};
    if (functionName === "(idle)") return;
    const isWasm = url.startsWith("wasm:") || url.endsWith(".wasm");
    split[isWasm ? "webAssembly" : "script"] += (timeDeltas[index + 1] ?? 0) / 1000;
  });
  return split;
}
