import { CircleDashed, CircleX, Diff, Equal } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { type StepChoice, store } from "../state/store.ts";

const ICONS = { changed: Diff, unchanged: Equal, failed: CircleX, skipped: CircleDashed };

export function StepList() {
  const steps = store.result.value?.steps ?? [];
  const wanted = store.choice.value;
  const chosen = wanted !== "all" && wanted < steps.length ? wanted : "all";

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
    <div class="steps" role="radiogroup" aria-label="Steps">
      {option("all", "whole", "Compare the input with the last step", "Whole run")}
      {steps.map(({ name, status, milliseconds }, index) => {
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
    </div>
  );
}
