// Asks the core again whenever the input or the chosen step changes.

import { batch, computed, effect, untracked } from "@preact/signals";
import type { Remote } from "comlink";
import { statesOf, within } from "../core/choice.ts";

import type { Display } from "../core/comparison.ts";
import type { CoreService, Request } from "../core/service.ts";
import { adaptPasses, adaptView, isEditOf } from "./adapting.ts";
import { adoptListing, listed } from "./pipeline.ts";
import { choiceToFollow } from "./steps.ts";
import { type Report, type Result, store } from "./store.ts";
import { TYPING_PAUSE_MILLISECONDS, watchTyping } from "./typing-pause.ts";
import { submit } from "./worker.ts";

export const display = computed<Display>(() => ({
  showMeta: store.showMeta.value,
  dialect: store.dialect.value,
  only: store.onlyFunction.value,
  hideTypes: store.hidesTypes.value,
  ignoreNumbers: store.ignoresNumbers.value,
  asWritten: store.showsSource.value,
}));

interface Answer {
  report: Report;
  result: Result | null;
}

const sleep = (milliseconds: number) => new Promise((wake) => setTimeout(wake, milliseconds));

export function keepResultCurrent() {
  const restOfPause = watchTyping(window);
  let milliseconds = 0;
  effect(() => {
    const request = {
      input: store.input.value,
      chosen: store.chosen.value,
      display: display.value,
    };
    void store.attempt.value;
    if (store.heldInput.value === request.input) {
      store.busy.value = false;
      submit((service) => describe(service, request.input.passes));
      return;
    }
    // Following a step into an edited pipeline changes the choice to what is on show already.
    if (untracked(() => !store.busy.value && isOnShow(request))) return;
    store.busy.value = true;

    let isWanted = true;
    async function run() {
      // A run that outlasts the gap between two keys would only hold up the next.
      if (milliseconds > 2 * TYPING_PAUSE_MILLISECONDS) await sleep(restOfPause());
      if (!isWanted) return;
      const outcome = await submit(async (service) => {
        const start = performance.now();
        const answered = await answer(service, request);
        milliseconds = performance.now() - start;
        return answered;
      });
      if (outcome.kind === "outdated") return;
      // A line that is half typed is no error yet.
      if (outcome.kind === "done" && !outcome.value.report.ok) await sleep(restOfPause());
      if (!isWanted) return;
      batch(() => {
        store.failure.value = outcome.kind === "done" ? null : outcome;
        if (outcome.kind === "done") return show(outcome.value);
        store.busy.value = false;
        store.report.value = null;
      });
    }
    untracked(run);
    return () => {
      isWanted = false;
    };
  });
}

function isOnShow({ input, chosen, display }: Request): boolean {
  const result = store.result.value;
  if (!result || store.failure.value || store.report.value?.input !== input) return false;
  const isChosen = result.choice === chosen.choice && result.span === chosen.span;
  return isChosen && result.input === input && result.display === display;
}

function show({ report, result }: Answer) {
  const earlier = store.result.value;
  store.report.value = report;
  store.result.value = result;
  if (adaptPasses(report, earlier)) return;
  store.busy.value = false;
  if (result && earlier) adaptView(earlier, result);
}

/** What the page needs whether or not the input runs. The rail need not wait for a long run. */
function describe(service: Remote<CoreService>, passes: string) {
  const isListed = listed.value?.isRead && listed.value.text === passes;
  return Promise.all([
    store.catalogue.value ??
      service.catalogue().then((catalogue) => {
        store.catalogue.value = catalogue;
      }),
    isListed || service.listPipeline(passes).then((outcome) => adoptListing(passes, outcome)),
  ]);
}

async function answer(service: Remote<CoreService>, request: Request): Promise<Answer> {
  const { input, display } = request;
  const [earlier, workNumber] = [store.result.value, store.workNumber.value];
  const followed = earlier && isEditOf(earlier, input) ? choiceToFollow(earlier) : undefined;
  const [, { summary, shown }] = await Promise.all([
    describe(service, input.passes),
    service.answer({ ...request, ...followed, listing: followed && listed.value?.listing }),
  ]);
  const { steps, groups, messages, ...rest } = summary;
  const diagnostics = [...messages, ...(shown?.comparison.problems ?? [])];
  const report = { ...rest, input, diagnostics };
  if (shown) {
    const listing = summary.script.runsPipeline ? null : (listed.value?.listing ?? null);
    const run = { input, workNumber, language: summary.language, steps, groups, listing };
    return { report, result: { ...run, ...shown, display } };
  }

  // While the input is bad, the steps of the last good one can still be looked through.
  if (!earlier) return { report, result: null };
  const chosen = within(request.chosen, earlier.steps);
  const isSame = chosen.choice === earlier.choice && chosen.span === earlier.span;
  if (isSame && display === earlier.display) return { report, result: earlier };
  const { before, after } = statesOf({ ...earlier, ...chosen });
  const comparison = await service.compare(earlier.input, before, after, display);
  return { report, result: { ...earlier, ...chosen, display, comparison } };
}
