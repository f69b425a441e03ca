// Asks the core again whenever the input or the chosen step changes.

import { batch, computed, effect } from "@preact/signals";
import type { Remote } from "comlink";
import type { CoreClient, Job } from "../core/client.ts";
import type { CoreService, Display, Input } from "../core/service.ts";
import { statesOf } from "./steps.ts";
import { type Report, type Result, type StepChoice, store } from "./store.ts";
import { watchTyping } from "./typing-pause.ts";

interface Request {
  input: Input;
  choice: StepChoice;
  display: Display;
}

export const display = computed<Display>(() => ({
  showMeta: store.showMeta.value,
  dialect: store.dialect.value,
  only: store.onlyFunction.value,
  hideTypes: store.hidesTypes.value,
  ignoreNumbers: store.ignoresNumbers.value,
  asWritten: store.showsSource.value,
}));

let runningClient: CoreClient | undefined;

/** For a short job while the page is not busy. Undefined where it fails, or an edit overtakes it. */
export async function askCore<Answer>(job: Job<Answer>): Promise<Answer | undefined> {
  const outcome = await runningClient?.submit(job);
  return outcome?.kind === "done" ? outcome.value : undefined;
}

export function keepResultCurrent(client: CoreClient) {
  runningClient = client;
  const restOfPause = watchTyping(window);
  let previousInput = store.input.value;
  effect(() => {
    const request: Request = {
      input: store.input.value,
      choice: store.choice.value,
      display: display.value,
    };
    void store.attempt.value;
    const pause = request.input === previousInput ? 0 : restOfPause();
    previousInput = request.input;
    const isHeld = store.heldInput.value === request.input;
    store.busy.value = !isHeld;
    if (isHeld) {
      client.submit(loadCatalogue);
      return;
    }

    let isWanted = true;
    const timer = setTimeout(async () => {
      const outcome = await client.submit((service) => answer(service, request, () => isWanted));
      if (outcome.kind === "outdated" || !isWanted) return;
      batch(() => {
        store.busy.value = false;
        store.failure.value = outcome.kind === "done" ? null : outcome;
        store.report.value = outcome.kind === "done" ? outcome.value.report : null;
        if (outcome.kind === "done") store.result.value = outcome.value.result;
      });
    }, pause);
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  });
}

async function loadCatalogue(service: Remote<CoreService>) {
  store.catalogue.value ??= await service.catalogue();
}

async function answer(
  service: Remote<CoreService>,
  { input, choice, display }: Request,
  isWanted: () => boolean,
): Promise<{ report: Report; result: Result | null }> {
  await loadCatalogue(service);
  const { steps, groups, messages, ...summary } = await service.summarize(input);
  const { ok, language, script } = summary;
  const passes = script.runsPipeline ? script.pipeline : input.passes;
  const report = { ...summary, input, diagnostics: messages };

  // While the input is bad, the steps of the last good one can still be looked through.
  const shown: Pick<Result, "input" | "language" | "passes" | "steps" | "groups"> | null = ok
    ? { input, language, passes, steps, groups }
    : store.result.value;
  if (!shown || !isWanted()) return { report, result: null };
  const chosen = choice !== "all" && choice < shown.steps.length ? choice : "all";
  const { before, after } = statesOf({ choice: chosen, steps: shown.steps });
  const comparison = await service.compare(shown.input, before, after, display);
  if (ok) report.diagnostics.push(...comparison.problems);
  return { report, result: { ...shown, choice: chosen, comparison } };
}
