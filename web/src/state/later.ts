// The parts of the page that its first result does not need. Each is fetched when it is asked for,
// and all are once that result shows: a site that is updated later no longer has their files.

import { signal } from "@preact/signals";
import { store, tell } from "./store.ts";

const parts: LaterPart<unknown>[] = [];

/** Made by the file that uses it, so that this one imports none of them. */
export class LaterPart<Exports> {
  #import: () => Promise<Exports>;
  #loaded = signal<Exports | null>(null);

  constructor(importIt: () => Promise<Exports>) {
    this.#import = importIt;
    parts.push(this);
  }

  /** Null until it has arrived. Whatever reads this is woken then. */
  get value() {
    return this.#loaded.value;
  }

  async fetch() {
    this.#loaded.value = await this.#import();
  }

  /** For what the user asked for, so a failure is told of. It then gives null. */
  async demand(): Promise<Exports | null> {
    await this.fetch().catch(() =>
      tell("A part of the page could not be loaded. Check the connection, and reload."),
    );
    return this.#loaded.peek();
  }

  /** As `value`, for a component that is on screen and waits for it. */
  get needed() {
    if (!this.value) this.demand();
    return this.value;
  }
}

/** Long enough for the browser to paint. A hidden tab has no frame to wait for. */
const PAINT_MILLISECONDS = 50;

/** Resolves once the first result, or the reason that there is none, is on screen. */
export async function firstResult() {
  let stop = () => {};
  await new Promise<void>((resolve) => {
    stop = store.busy.subscribe((isBusy) => isBusy || resolve());
  });
  stop();
  await new Promise((resolve) => setTimeout(resolve, PAINT_MILLISECONDS));
}

export async function fetchLaterParts() {
  await Promise.allSettled(parts.map((part) => part.fetch()));
}
