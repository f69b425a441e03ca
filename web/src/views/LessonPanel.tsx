import { ChevronLeft, ChevronRight, X } from "lucide-preact";
import { closeLesson, reading, turnLesson } from "../state/lesson.ts";
import { isEmbedded } from "../state/mode.ts";
import { IconButton } from "./IconButton.tsx";
import { Prose } from "./Prose.tsx";

export function LessonPanel() {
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
          <IconButton icon={X} label="Close and return to my work" onClick={closeLesson} />
        )}
      </header>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: long text must scroll by keyboard */}
      <div class="prose" tabIndex={0} aria-live="polite">
        <Prose tokens={step.prose} />
      </div>
    </section>
  );
}
