import { ChevronLeft, ChevronRight, X } from "lucide-preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { closeLesson, reading, turnLesson } from "../state/lesson.ts";
import { isEmbedded } from "../state/mode.ts";
import { IconButton } from "./IconButton.tsx";
import { Prose } from "./Prose.tsx";

export function LessonPanel() {
  const prose = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => prose.current?.scrollTo(0, 0), [reading.value]);
  if (!reading.value) return null;
  const { lesson, index } = reading.value;
  const step = lesson.steps[index] ?? lesson.steps[0];
  const count = lesson.steps.length;
  return (
    <section class="lesson" aria-label="Lesson">
      <header class="bar">
        <h2>{lesson.title}</h2>
        <span class="caption">{step.title}</span>
        {count > 1 && (
          <>
            <IconButton
              icon={ChevronLeft}
              label="Previous part of the lesson"
              unavailable={index === 0}
              onClick={() => turnLesson(-1)}
            />
            <span class="progress">{`${index + 1} of ${count}`}</span>
            <IconButton
              icon={ChevronRight}
              label="Next part of the lesson"
              unavailable={index === count - 1}
              onClick={() => turnLesson(1)}
            />
          </>
        )}
        {!isEmbedded && (
          <button
            type="button"
            class="text-button"
            aria-label="Close and return to my work"
            title="Your own work is kept"
            onClick={closeLesson}
          >
            <X size={15} />
            <span class="wide-only">Return to my work</span>
          </button>
        )}
      </header>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: long text must scroll by keyboard */}
      <div class="prose" tabIndex={0} aria-live="polite" ref={prose}>
        <Prose key={step} tokens={step.prose} pictures={lesson.pictures} />
      </div>
    </section>
  );
}
