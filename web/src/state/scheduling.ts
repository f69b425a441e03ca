// What is offered for the loop or block under the cursor in After, and writing it into the pipeline.

import { computed, effect, signal } from "@preact/signals";
import type { Offer } from "../../../wasm/src/index.ts";
import { statesOf } from "../core/choice.ts";
import type { FunctionLine, PlacedOffers } from "../core/scheduling.ts";
import { isComparison } from "../core/session.ts";
import { holdsLine } from "../diff/align.ts";
import { withOffer } from "../pipeline/scheduling.ts";
import { lineInAfter } from "./lineage.ts";
import { editPasses } from "./pipeline.ts";
import { choose } from "./steps.ts";
import { type Result, store, tell } from "./store.ts";
import { askCore } from "./worker.ts";

/** The result, if it is of the texts as they are, and of a pipeline that lines can be added to. */
export const schedulable = computed(() => {
  const result = store.result.value;
  const isCurrent = result?.input === store.input.value && result.language === "relax";
  return isCurrent && !result.input.dump && !isComparison(result.input) ? result : null;
});

export const cursorInPrimFunc = computed<FunctionLine | null>(() => {
  const [comparison, at] = [schedulable.value?.comparison, lineInAfter.value];
  if (!comparison || at?.text !== comparison.after) return null;
  const section = comparison.sections.after.find((each) => holdsLine(each, at.line));
  const own = comparison.outlines.after.functions.find(({ name }) => name === section?.name);
  if (!own?.isPrimFunc) return null;
  const line = at.line - (at.text.slice(0, own.from).split("\n").length - 1);
  return line < 0 ? null : { function: own.name, line };
});

const answered = signal<{ result: Result; offers: PlacedOffers } | null>(null);

/** While the cursor's are on their way, those of its last place, so that nothing flickers. */
export const offers = computed(() =>
  cursorInPrimFunc.value && answered.value?.result === schedulable.value
    ? answered.value.offers
    : null,
);

export function keepOffersCurrent() {
  effect(() => {
    const [result, at] = [schedulable.value, cursorInPrimFunc.value];
    if (!result || !at || store.busy.value) return;
    const question = { ...at, state: statesOf(result).after, dialect: result.display.dialect };
    let isWanted = true;
    askCore(async (core) => (isWanted ? core.offers(result.input, question) : null)).then((own) => {
      if (isWanted) answered.value = own ? { result, offers: own } : null;
    });
    return () => {
      isWanted = false;
    };
  });
}

/** The step is chosen once the new text has run, since only then is there such a step. */
function writeAndShow(passes: string, step: number, message: string) {
  editPasses(passes, message);
  const input = store.input.value;
  const stop = effect(() => {
    const isOvertaken = store.input.value !== input;
    if (!isOvertaken && (store.busy.value || store.result.value?.input !== input)) return;
    queueMicrotask(() => {
      stop();
      if (!isOvertaken) choose(step);
    });
  });
}

export function takeOffer(all: PlacedOffers, { lines, call }: Offer) {
  if (!all.slot) return;
  const passes = withOffer(all.text, all.slot, all, lines);
  writeAndShow(passes, all.slot.step, `${call} is added to the pipeline.`);
}

export async function openRule(result: Result, name: string) {
  const step = statesOf(result).before;
  const opened = await askCore((core) => core.openRule(result.input, step, name));
  if (result.input !== store.input.value) return;
  if (!opened?.text) {
    tell(`The rule was not opened: ${opened?.problem ?? "the compiler did not answer"}.`);
    return;
  }
  writeAndShow(opened.text, step, `The primitives for ${name} have replaced the rule's pass.`);
}
