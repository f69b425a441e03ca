// One tab's history and storage in memory, with the page's state code loaded over them.

import { vi } from "vitest";

export class MockTab {
  /** Items are its own enumerable properties, as in a browser. */
  readonly storage: Record<string, string> = Object.create({
    getItem: (key: string) => this.storage[key] ?? null,
    removeItem: (key: string) => delete this.storage[key],
    setItem: (key: string, value: string) => {
      if (value.length > this.quota) throw new Error("over the quota");
      this.storage[key] = value;
    },
  });
  quota = Infinity;
  readonly location: URL;
  #entries: { state: unknown; href: string }[];
  #index = 0;
  #events = new EventTarget();

  constructor(query = "") {
    this.location = new URL(`https://site.example/${query}`);
    this.#entries = [{ state: null, href: this.location.href }];
  }

  get state() {
    return this.#entries[this.#index]?.state;
  }

  replaceState(state: unknown, _: string, href = this.location.href) {
    this.#entries[this.#index] = { state, href };
    this.location.href = href;
  }

  pushState(state: unknown, _: string, href: string) {
    this.#entries.length = ++this.#index;
    this.replaceState(state, "", href);
  }

  followLink(fragment: string) {
    this.pushState(null, "", new URL(`#${fragment}`, this.location).href);
    this.fire("popstate");
  }

  back() {
    this.location.href = this.#entries[--this.#index]?.href ?? "";
    this.fire("popstate");
  }

  /** False if a listener objected. */
  fire(type: string) {
    return this.#events.dispatchEvent(new Event(type, { cancelable: true }));
  }

  /** Loads or reloads the page, in the order of main.tsx. Timers must be fake. */
  async load() {
    this.fire("pagehide");
    vi.clearAllTimers();
    vi.resetModules();
    this.#events = new EventTarget();
    vi.stubGlobal("addEventListener", this.#events.addEventListener.bind(this.#events));
    vi.stubGlobal("localStorage", this.storage);
    vi.stubGlobal("location", this.location);
    vi.stubGlobal("history", this);
    vi.stubGlobal("document", { documentElement: { dataset: {} } });
    const page = {
      ...(await import("../../../web/src/state/store.ts")),
      ...(await import("../../../web/src/state/files.ts")),
      ...(await import("../../../web/src/state/lesson.ts")),
      ...(await import("../../../web/src/lessons/open.ts")),
      ...(await import("../../../web/src/state/mode.ts")),
      ...(await import("../../../web/src/state/parameters.ts")),
      ...(await import("../../../web/src/work/drafts.ts")),
      ...(await import("../../../web/src/work/history.ts")),
      ...(await import("../../../web/src/work/own-work.ts")),
    };
    page.restoreWork(null);
    await page.followParameters();
    page.followHistory();
    page.store.busy.value = false;
    return {
      ...page,
      module: () => page.store.input.value.module,
      storedModules: () => page.listDrafts().map(({ workspace }) => workspace.module),
      type(module: string) {
        page.edit({ module });
        vi.runAllTimers();
      },
    };
  }
}
