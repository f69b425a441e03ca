import { GraduationCap } from "lucide-preact";
import { useRef } from "preact/hooks";
import { laterLibrary } from "../lessons/later.ts";
import type { NamedLesson } from "../lessons/lesson.ts";
import { searchPasses } from "../pipeline/search.ts";
import { openLesson } from "../state/lesson.ts";
import { store } from "../state/store.ts";
import { OpenFileButton } from "./OpenFileButton.tsx";

export function LearnMenu() {
  const menu = useRef<HTMLElement>(null);
  const library = laterLibrary.value;

  const entry = (lesson: NamedLesson | undefined, hint?: string) =>
    lesson && (
      <button
        type="button"
        title={hint}
        onClick={() => {
          menu.current?.hidePopover();
          openLesson(lesson);
        }}
      >
        {lesson.title}
      </button>
    );

  return (
    <>
      <button
        type="button"
        class="text-button"
        popovertarget="learn-menu"
        onClick={() => laterLibrary.demand()}
      >
        <GraduationCap size={15} />
        <span class="wide-only">Learn</span>
      </button>
      <nav id="learn-menu" class="learn-menu" popover="auto" aria-label="Learn" ref={menu}>
        <section aria-label="Lessons">
          <h2>Lessons</h2>
          {[...(library?.lessons.values() ?? [])].map((lesson) => entry(lesson))}
          <OpenFileButton
            label="Open a lesson file"
            class="open-lesson"
            accept=".md,text/markdown,image/*"
            takes="files"
            onOpen={(...files) => {
              menu.current?.hidePopover();
              library?.openLessonFiles(files);
            }}
          />
        </section>
        <section aria-label="Examples">
          <h2>An example for each pass and primitive</h2>
          <div class="example-groups">
            {searchPasses(store.passes.value, "").map(({ name: group, passes }) => (
              <div key={group}>
                <h3>{group}</h3>
                {passes.map(({ name, summary }) => entry(library?.examples.get(name), summary))}
              </div>
            ))}
            <div>
              <h3>Schedule primitives</h3>
              {library?.primitiveExamples.map((example) => entry(example))}
            </div>
          </div>
        </section>
      </nav>
    </>
  );
}
