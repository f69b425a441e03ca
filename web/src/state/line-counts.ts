// The lines that each row of the rail adds and removes. That takes a print and an alignment of every
// state, so it is done a little at a time, while nothing else is wanted of the worker.

import { effect, signal } from "@preact/signals";
import { statesOf } from "../core/choice.ts";
import type { Side } from "../diff/align.ts";
import { shownRows } from "./rail.ts";
import { askCore } from "./runner.ts";
import { type Result, store } from "./store.ts";

/** Another key is likely to come sooner than this. */
const REST_MILLISECONDS = 400;

/** By a row's key. After an edit of the module, the old ones stand until they are replaced. */
export const lineCounts = signal(new Map<string, Record<Side, number>>());
export const isCounting = signal(true);

export function keepLineCountsCurrent() {
  let counted = { input: null as Result["input"] | null, dialect: "", keys: new Set<string>() };
  effect(() => {
    const [result, dialect] = [store.result.value, store.dialect.value];
    if (!result || store.busy.value || store.failure.value) return;
    const isEdit = counted.input?.passes === result.input.passes && counted.input !== result.input;
    if (counted.input !== result.input || counted.dialect !== dialect) {
      if (!isEdit) lineCounts.value = new Map();
      counted = { input: result.input, dialect, keys: new Set() };
    }
    const { keys } = counted;
    const waiting = shownRows.value.flatMap(({ key, hasChanged, chosen }) =>
      chosen && hasChanged && !keys.has(key)
        ? { key, states: statesOf({ ...chosen, steps: result.steps }) }
        : [],
    );
    isCounting.value = waiting.length > 0;

    let isWanted = true;
    async function count(input: Result["input"]) {
      while (isWanted && waiting.length > 0) {
        const pairs = waiting.map(({ states }) => states);
        const counts = await askCore((core) => core.countLines(input, pairs, dialect));
        if (!isWanted) return;
        if (!counts) break;
        const next = new Map(lineCounts.peek());
        for (const [index, { key }] of waiting.splice(0, counts.length).entries()) {
          next.set(key, counts[index] as Record<Side, number>);
          keys.add(key);
        }
        lineCounts.value = next;
      }
      isCounting.value = false;
    }
    const timer = setTimeout(count, isEdit ? REST_MILLISECONDS : 0, result.input);
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  });
}
