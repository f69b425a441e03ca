// Which steps are offered, and moving among them.

import { computed } from "@preact/signals";
import type { Side } from "../diff/align.ts";
import { type Result, store } from "./store.ts";
import type { StepChoice } from "./view.ts";

export const chosenStep = computed<StepChoice>(() => {
  const wanted = store.choice.value;
  return wanted !== "all" && store.result.value?.steps[wanted] ? wanted : "all";
});

/** The chosen step is never hidden, so the list always says what the panes show. */
export const listedSteps = computed(() =>
  (store.result.value?.steps ?? [])
    .map((step, index) => ({ ...step, index }))
    .filter(
      ({ status, index }) =>
        !store.hidesUnchangedSteps.value || status !== "unchanged" || index === chosenStep.value,
    ),
);

/** In the list's order, stopping at its ends. */
export function moveStep(by: -1 | 1) {
  const choices: StepChoice[] = ["all", ...listedSteps.value.map(({ index }) => index)];
  store.choice.value = choices[choices.indexOf(chosenStep.value) + by] ?? chosenStep.value;
}

/** State 0 is the input, and state k follows step k. */
export const statesOf = ({
  choice,
  steps,
}: Pick<Result, "choice" | "steps">): Record<Side, number> =>
  choice === "all" ? { before: 0, after: steps.length } : { before: choice, after: choice + 1 };
