// Runs one job at a time in a worker, and replaces the worker when a job traps, does not end, or
// holds up a newer one. WebAssembly cannot be interrupted in any other way.

import { proxy, type Remote, wrap } from "comlink";
import type { ViewService } from "./view-service.ts";
import type { Connect } from "./worker.ts";

export const TIME_LIMIT_SECONDS = 30;

/** About what starting a worker costs: an outdated job that ends sooner is worth waiting for. */
const GRACE_MILLISECONDS = 300;
/** A new worker is also slow at first, so a large module's job may take its usual time, up to this. */
const LONGEST_GRACE_MILLISECONDS = 3000;

export type Job<T> = (service: Remote<ViewService>) => Promise<T>;

export type Failure =
  | { kind: "unavailable"; detail: string }
  | { kind: "crashed"; detail: string }
  | { kind: "timed out" };

export type Outcome<T> = { kind: "done"; value: T } | { kind: "outdated" } | Failure;

export interface CoreFiles {
  workerUrl: string;
  wasmUrl: string;
}

interface Options {
  hasTimeLimit?: boolean;
  /** Gets the bytes of the core that a new worker has fetched, and null once it has started or failed. */
  onDownload?: (bytes: number | null) => void;
}

interface Connection {
  worker: Worker;
  service: Promise<Remote<ViewService>>;
  abandon: () => void;
}

export class CoreClient {
  #files: CoreFiles;
  #hasTimeLimit: boolean;
  #onDownload: Options["onDownload"];
  #connection?: Connection;
  #queue: Promise<unknown> = Promise.resolve();
  #newest = new AbortController();
  /** Of the jobs that this worker has done. */
  #longestMilliseconds = 0;

  constructor(files: CoreFiles, { hasTimeLimit = true, onDownload }: Options = {}) {
    this.#onDownload = onDownload;
    this.#files = files;
    this.#hasTimeLimit = hasTimeLimit;
  }

  /** Starts the worker before it is needed. The first job tells of a failure. */
  prepare() {
    this.#connect().catch(() => {});
  }

  /** Makes every job outdated. */
  stop() {
    this.#newest.abort();
    this.#newest = new AbortController();
  }

  /** Makes every earlier job outdated. */
  submit<T>(job: Job<T>): Promise<Outcome<T>> {
    this.stop();
    return this.enqueue(job);
  }

  /** Gives up a worker that is still starting, and makes every job outdated. */
  restart() {
    this.stop();
    this.#disconnect();
  }

  /** For a job that goes with the latest one that was submitted, and is outdated along with it. */
  enqueue<T>(job: Job<T>): Promise<Outcome<T>> {
    const outdated = this.#newest.signal;
    const outcome = this.#queue.then(() => this.#perform(job, outdated));
    this.#queue = outcome;
    return outcome.then((settled) => (outdated.aborted ? { kind: "outdated" } : settled));
  }

  async #perform<T>(job: Job<T>, outdated: AbortSignal): Promise<Outcome<T>> {
    if (outdated.aborted) return { kind: "outdated" };
    let service: Remote<ViewService>;
    try {
      service = await this.#connect();
    } catch (error) {
      this.#disconnect();
      return { kind: "unavailable", detail: describe(error) };
    }
    if (outdated.aborted) return { kind: "outdated" };
    // A job without a time limit is outdated by Stop, which must not wait.
    const usual = this.#hasTimeLimit ? 2 * this.#longestMilliseconds : 0;
    const grace = Math.max(GRACE_MILLISECONDS, Math.min(usual, LONGEST_GRACE_MILLISECONDS));
    const start = performance.now();
    const outcome = await supervise(job(service), outdated, this.#hasTimeLimit, grace);
    this.#longestMilliseconds = Math.max(this.#longestMilliseconds, performance.now() - start);
    if (outcome.kind !== "done") this.#disconnect();
    return outcome;
  }

  #connect(): Promise<Remote<ViewService>> {
    this.#connection ??= this.#start();
    return this.#connection.service;
  }

  #start(): Connection {
    const worker = new Worker(this.#files.workerUrl);
    let abandon = () => {};
    let isStarting = true;
    // Progress comes by a channel of its own, so the last of it may follow the service.
    const tell = (bytes: number | null) => {
      if (isStarting) this.#onDownload?.(bytes);
      isStarting &&= bytes !== null;
    };
    const service = new Promise<Remote<ViewService>>((resolve, reject) => {
      abandon = () => reject(new Error("it was given up"));
      worker.addEventListener("error", () => reject(new Error("its script did not start")));
      wrap<Connect>(worker)(this.#files.wasmUrl, proxy(tell)).then(resolve, reject);
    });
    tell(0);
    return { worker, service: service.finally(() => tell(null)), abandon };
  }

  #disconnect() {
    this.#connection?.abandon();
    this.#connection?.worker.terminate();
    this.#connection = undefined;
    this.#longestMilliseconds = 0;
  }
}

function supervise<T>(
  work: Promise<T>,
  outdated: AbortSignal,
  hasTimeLimit: boolean,
  graceMilliseconds: number,
): Promise<Outcome<T>> {
  return new Promise((resolve) => {
    const timer = hasTimeLimit
      ? setTimeout(() => resolve({ kind: "timed out" }), TIME_LIMIT_SECONDS * 1000)
      : undefined;
    outdated.onabort = () => setTimeout(() => resolve({ kind: "outdated" }), graceMilliseconds);
    work
      .then((value) => resolve({ kind: "done", value }))
      .catch((error) => resolve({ kind: "crashed", detail: describe(error) }))
      .finally(() => clearTimeout(timer));
  });
}

const describe = (error: unknown) => (error instanceof Error ? error.message : String(error));
