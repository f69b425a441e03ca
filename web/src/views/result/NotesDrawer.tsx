import { ChevronDown, ChevronUp, X } from "lucide-preact";
import { statesOf } from "../../core/choice.ts";
import { notes, soleStep } from "../../state/lineage.ts";
import { choose } from "../../state/steps.ts";
import { store } from "../../state/store.ts";
import { IconButton } from "../IconButton.tsx";
import { TvmDiffersMark } from "../TvmDiffersMark.tsx";
import { counted } from "../wording.ts";
import { panes } from "./panes.ts";

function close() {
  store.showsNotes.value = false;
}

/** Leads to the notes that stand at their lines, and holds those that have none. */
export function NotesDrawer() {
  const result = store.result.value;
  if (!result || !store.showsNotes.value) return null;
  const { before, after } = statesOf(result);
  const noted = result.steps.flatMap((step, index) =>
    before <= index && index < after && step.noteCount > 0 ? { ...step, index } : [],
  );
  if (noted.length === 0) return null;
  const placed = notes.value.filter(({ line }) => line !== null).length;
  // How TVM differs is listed too, or it would be lost among many notes at their lines.
  const listed = new Map(
    notes.value
      .filter(({ line, diagnostic }) => line === null || diagnostic.code === "tvm-differs")
      .map(({ diagnostic }) => [diagnostic.message, diagnostic.code === "tvm-differs"]),
  );
  const move = (by: -1 | 1) => () => panes.value?.marks.scrollToNote(by);
  return (
    <section class="drawer notes" aria-label="Notes">
      <header class="bar">
        <h2>Notes</h2>
        <span class="caption">
          {!soleStep.value && "Choose a step to read its notes"}
          {placed > 0 && `${placed} in Before, ${placed === 1 ? "at its line" : "at their lines"}`}
        </span>
        {placed > 0 && (
          <>
            <IconButton icon={ChevronUp} label="Previous note" onClick={move(-1)} />
            <IconButton icon={ChevronDown} label="Next note" onClick={move(1)} />
          </>
        )}
        <IconButton icon={X} label="Close the notes" onClick={close} />
      </header>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a long list must scroll by keyboard */}
      <ul tabIndex={0} hidden={soleStep.value && listed.size === 0}>
        {soleStep.value
          ? [...listed].map(([message, tvmDiffers]) => (
              <li key={message}>
                {tvmDiffers && <TvmDiffersMark />} {message}
              </li>
            ))
          : noted.map(({ name, noteCount, tvmDiffers, index }) => (
              <li key={index}>
                <button type="button" class="link" onClick={() => choose(index)}>
                  {name}: {counted(noteCount, "note")}
                </button>{" "}
                {tvmDiffers && <TvmDiffersMark />}
              </li>
            ))}
      </ul>
    </section>
  );
}
