import { CircleDashed, CircleX, Diff, Equal } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { chosenStep, listedSteps } from "../state/steps.ts";
import { type StepChoice, store } from "../state/store.ts";

const ICONS = { changed: Diff, unchanged: Equal, failed: CircleX, skipped: CircleDashed };

export function StepList() {
  const steps = listedSteps.value;
  const chosen = chosenStep.value;
  const hidden = (store.result.value?.steps.length ?? 0) - steps.length;
  const list = useRef<HTMLDivElement>(null);

  // A step chosen by a lesson or an arrow key may be out of sight. The page itself must not move.
  useLayoutEffect(() => {
    const label = list.current?.querySelector<HTMLElement>("label:has(:checked)");
    if (label) list.current?.scrollTo(label.offsetLeft - 40, label.offsetTop - 36);
  }, [chosen, steps.length]);

  const option = (choice: StepChoice, look: string, title: string, content: ComponentChildren) => (
    <label key={choice} class={`step ${look}`} title={title}>
      <input
        type="radio"
        name="step"
        checked={choice === chosen}
        onChange={() => {
          store.choice.value = choice;
        }}
      />
      {content}
    </label>
  );

  return (
    <div class="steps" role="radiogroup" aria-label="Steps" ref={list}>
      {option("all", "whole", "Compare the input with the last step", "Whole run")}
      {steps.map(({ name, status, milliseconds, index }) => {
        const Icon = ICONS[status];
        return option(
          index,
          status,
          `Step ${index + 1}: ${status}, ${milliseconds.toFixed(1)} ms`,
          <>
            <Icon size={13} />
            {name} <small>{status}</small>
          </>,
        );
      })}
      {hidden > 0 && <span class="hidden-steps">{hidden} unchanged hidden</span>}
    </div>
  );
}
