// The lines that each row of the rail adds and removes. That takes a print and an alignment of every
// state, so it is done a little at a time, while nothing else is wanted of the worker.

import { effect, signal } from "@preact/signals";
import { statesOf } from "../core/choice.ts";
import type { Side } from "../diff/align.ts";
import { isRewrite } from "../diff/rewrite.ts";
import { shownRows } from "./rail.ts";
import { type Result, store } from "./store.ts";
import { askCore } from "./worker.ts";

/** Another key is likely to come sooner than this. */
const REST_MILLISECONDS = 400;

type Counts = Record<Side, number> & {
  /** Of the module before an edit. They stand, faded, so that the rail keeps still under typing. */
  isStale: boolean;
};

/** By a row's key. */
export const lineCounts = signal(new Map<string, Counts>());
export const isCounting = signal(true);

/** Whether the same steps are of much the same module. */
function isSmallEdit(earlier: Result, result: Result) {
  const course = ({ workNumber, steps, input }: Result) =>
    JSON.stringify([workNumber, input.passes, input.moduleName, steps.map(({ name }) => name)]);
  return (
    course(earlier) === course(result) && !isRewrite(earlier.input.module, result.input.module)
  );
}

export function keepLineCountsCurrent() {
  let counted: { result: Result; dialect: string } | undefined;
  effect(() => {
    const [result, dialect] = [store.result.value, store.dialect.value];
    if (!result || store.busy.value || store.failure.value) return;
    const isEdit = counted !== undefined && counted.result.input !== result.input;
    if (counted && (isEdit || counted.dialect !== dialect)) {
      const kept = isSmallEdit(counted.result, result) ? [...lineCounts.peek()] : [];
      lineCounts.value = new Map(kept.map(([key, own]) => [key, { ...own, isStale: true }]));
    }
    const pause = isEdit && lineCounts.peek().size > 0 ? REST_MILLISECONDS : 0;
    counted = { result, dialect };
    const isKnown = (key: string) => lineCounts.peek().get(key)?.isStale === false;
    const waiting = shownRows.value.flatMap(({ key, hasChanged, chosen }) =>
      chosen && hasChanged && !isKnown(key)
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
        const next = new Map(lineCounts.peek());
        for (const [index, { key }] of waiting
          .splice(0, counts?.length ?? waiting.length)
          .entries()) {
          const own = counts?.[index];
          if (own) next.set(key, { ...own, isStale: false });
          else next.delete(key);
        }
        lineCounts.value = next;
      }
      isCounting.value = false;
    }
    const timer = setTimeout(count, pause, result.input);
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  });
}
