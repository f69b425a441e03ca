import { CircleDashed, CircleX, Diff, Equal } from "lucide-preact";
import { type ComponentChildren, Fragment } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { isComparison } from "../core/session.ts";
import { shownMode } from "../state/mode.ts";
import { namedPipelines } from "../state/script.ts";
import { chosenStep, listedSteps } from "../state/steps.ts";
import { type StepChoice, store } from "../state/store.ts";
import { Glyph } from "./Glyph.tsx";

const ICONS = { changed: Diff, unchanged: Equal, failed: CircleX, skipped: CircleDashed };

export function StepList() {
  const steps = listedSteps.value;
  const chosen = chosenStep.value;
  const hidden = (store.result.value?.steps.length ?? 0) - steps.length;
  const dump = store.result.value?.input.dump;
  const list = useRef<HTMLDivElement>(null);

  // A step chosen by a lesson or an arrow key may be out of sight. The page itself must not move.
  useLayoutEffect(() => {
    const label = list.current?.querySelector<HTMLElement>("label:has(:checked)");
    const margin = ((list.current?.clientWidth ?? 0) - (label?.offsetWidth ?? 0)) / 2;
    if (label) list.current?.scrollTo(label.offsetLeft - margin, label.offsetTop - 36);
  }, [chosen, steps.length, shownMode.value]);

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

  if (store.result.value && isComparison(store.result.value.input)) {
    return <p class="steps hidden-steps">The first run's result, beside the second's</p>;
  }
  return (
    <div class="steps" role="radiogroup" aria-label="Steps" ref={list}>
      {option("all", "whole", "Compare the input with the last step", "Whole run")}
      {steps.map(({ name, status, milliseconds, index, from }, position) => {
        const group = namedPipelines.value[index];
        const about = dump?.[index + 1]?.name ?? `${milliseconds.toFixed(1)} ms`;
        return (
          <Fragment key={index}>
            {group && steps[position - 1]?.from !== from && <code class="step-group">{group}</code>}
            {option(
              index,
              group ? `${status} grouped` : status,
              `Step ${index + 1}${group ? `, in ${group}` : ""}: ${status}, ${about}`,
              <>
                <Glyph icon={ICONS[status]} size={13} />
                {name} <small>{status}</small>
              </>,
            )}
          </Fragment>
        );
      })}
      {hidden > 0 && <span class="hidden-steps">{hidden} unchanged hidden</span>}
    </div>
  );
}
