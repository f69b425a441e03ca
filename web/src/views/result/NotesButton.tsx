import { MessageSquareText, TriangleAlert } from "lucide-preact";
import { statesOf } from "../../core/choice.ts";
import { tally } from "../../pipeline/rail.ts";
import { store } from "../../state/store.ts";
import { Glyph } from "../Glyph.tsx";
import { TVM_DIFFERS, TvmDiffersMark } from "../TvmDiffersMark.tsx";
import { briefly } from "../wording.ts";

export function NotesButton() {
  const result = store.result.value;
  if (!result) return null;
  const { before, after } = statesOf(result);
  const { noteCount, hasWarning, tvmDiffers } = tally(result.steps.slice(before, after));
  if (noteCount === 0) return null;
  return (
    <button
      type="button"
      class={`text-button${hasWarning ? " warning" : ""}`}
      aria-label={`Notes: ${briefly(noteCount)}${tvmDiffers ? `, ${TVM_DIFFERS}` : ""}`}
      aria-expanded={store.showsNotes.value}
      onClick={() => {
        store.showsNotes.value = !store.showsNotes.value;
      }}
    >
      <Glyph icon={hasWarning ? TriangleAlert : MessageSquareText} size={15} />
      <span>Notes</span> <small class="badge">{briefly(noteCount)}</small>{" "}
      {tvmDiffers && <TvmDiffersMark />}
    </button>
  );
}
