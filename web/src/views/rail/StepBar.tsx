import { ChevronLeft, ChevronRight, Code, ListOrdered } from "lucide-preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { isComparison } from "../../core/session.ts";
import { isCompact, sheet } from "../../state/layout.ts";
import { choose, chosen, listedSteps, moveStep, stepBeside } from "../../state/steps.ts";
import { type StepChoice, store } from "../../state/store.ts";
import { IconButton } from "../IconButton.tsx";
import { StatusIcon } from "./StatusIcon.tsx";

const SHEETS = [
  { name: "source", label: "Module", icon: Code },
  { name: "passes", label: "Passes", icon: ListOrdered },
] as const;

/** Stands in for the rail while that is closed, or shows the pipeline's text. */
export function StepBar() {
  const strip = useRef<HTMLDivElement>(null);
  const result = store.result.value;
  const isCompared = result !== null && isComparison(result.input);
  const steps = isCompared ? [] : listedSteps.value;
  const { choice, span } = chosen.value;

  // Only the strip scrolls: in a frame, the page around it must stay.
  useLayoutEffect(() => {
    const own = strip.current as HTMLElement;
    const centre = () => {
      const current = own.querySelector<HTMLElement>("[aria-current=step]");
      if (current)
        own.scrollLeft = current.offsetLeft - (own.clientWidth - current.offsetWidth) / 2;
    };
    const resizing = new ResizeObserver(centre);
    resizing.observe(own);
    return () => resizing.disconnect();
  }, [choice, steps.length]);

  const isChosen = (step: StepChoice) =>
    step === "all" || choice === "all" ? step === choice : choice - span < step && step <= choice;
  const props = (step: StepChoice) => ({
    "aria-current": isChosen(step) ? ("step" as const) : undefined,
    tabIndex: step === choice ? 0 : -1,
    onClick: () => choose(step),
  });

  return (
    <nav class="step-bar" aria-label="Step">
      {isCompact.value &&
        SHEETS.map(({ name, label, icon: Icon }) => (
          <button
            key={name}
            type="button"
            class="text-button"
            aria-label={`Show the ${label.toLowerCase()}`}
            aria-expanded={sheet.value === name}
            onClick={() => {
              sheet.value = sheet.value === name ? null : name;
            }}
          >
            <Icon size={15} />
            <span>{label}</span>
          </button>
        ))}
      <IconButton
        icon={ChevronLeft}
        label="Previous step"
        unavailable={isCompared || stepBeside(-1) === undefined}
        onClick={() => moveStep(-1)}
      />
      <div class="step-strip" ref={strip}>
        <button type="button" {...props("all")}>
          {isCompared ? "First and second" : "Whole run"}
        </button>
        {steps.map(({ name, status, index }) => (
          <button key={index} type="button" aria-label={`${name} ${status}`} {...props(index)}>
            <StatusIcon status={status} />
            <span>{name}</span>
          </button>
        ))}
      </div>
      <IconButton
        icon={ChevronRight}
        label="Next step"
        unavailable={isCompared || stepBeside(1) === undefined}
        onClick={() => moveStep(1)}
      />
    </nav>
  );
}
