// Which steps are on show, and moving among them.

import { computed } from "@preact/signals";
import { type Chosen, type ListedSteps, within } from "../core/choice.ts";
import { changeView, type Result, store } from "./store.ts";
import type { StepChoice } from "./view.ts";

const shown = computed(() => within(store.chosen.value, store.result.value?.steps ?? []));
const choice = computed(() => shown.value.choice);
const span = computed(() => shown.value.span);

/** It is the same object for as long as it says the same. */
export const chosen = computed<Chosen>(() => ({ choice: choice.value, span: span.value }));

/** A choice, and the steps among which it was made. */
interface ChoiceInRun {
  chosen: Chosen;
  earlier: ListedSteps;
}

/** A choice whose pass an edit has taken out of the run. It waits until something else is chosen. */
let lost: ChoiceInRun | undefined;
store.workNumber.subscribe(() => {
  lost = undefined;
});

export function choose(step: StepChoice, span = 1) {
  lost = undefined;
  changeView({ step, span });
}

/** What to look for in the run that follows an edit of this one. */
export function choiceToFollow({ steps, listing }: Result): ChoiceInRun | undefined {
  const wanted = store.chosen.value;
  return wanted.choice === "all" ? lost : { chosen: wanted, earlier: { steps, listing } };
}

/** Takes the choice as it was found in the run of an edit. */
export function adoptChoice(earlier: Result, { choice, span }: Result) {
  const followed = choiceToFollow(earlier);
  choose(choice, span);
  if (choice === "all") lost = followed;
}

/** The chosen step is never left out. */
export const listedSteps = computed(() =>
  (store.result.value?.steps ?? [])
    .map((step, index) => ({ ...step, index }))
    .filter(
      ({ status, index }) =>
        !store.hidesUnchangedSteps.value || status !== "unchanged" || index === choice.value,
    ),
);

/** Undefined at an end of the run. From a group, the way on leads into it. */
export function stepBeside(by: -1 | 1): StepChoice | undefined {
  const indices = listedSteps.value.map(({ index }) => index);
  if (choice.value === "all") return by > 0 ? indices[0] : undefined;
  const first = choice.value + 1 - span.value;
  if (by < 0) return indices.findLast((index) => index < first) ?? "all";
  return indices.find((index) => (span.value > 1 ? index >= first : index > first));
}

export function moveStep(by: -1 | 1) {
  const step = stepBeside(by);
  if (step !== undefined) choose(step);
}
