import { ChevronDown, ChevronUp, X } from "lucide-preact";
import { useState } from "preact/hooks";
import { isComparison } from "../../core/session.ts";
import type { Trace } from "../../lineage/trace.ts";
import { clearSelection, goToNextChange, lit } from "../../state/lineage.ts";
import { store } from "../../state/store.ts";
import { IconButton } from "../IconButton.tsx";
import { counted } from "../wording.ts";
import { panes } from "./panes.ts";

const LISTED_LINES = 4;

function describe(): string {
  if (!lit.value) return "Following the selection…";
  const { source, before, after } = lit.value;
  const lines = [...new Set(source.map(({ from }) => from + 1))];
  const more = lines.length > LISTED_LINES ? ` and ${lines.length - LISTED_LINES} more` : "";
  const listed = lines.slice(0, LISTED_LINES).join(", ") + more;
  const places = counted(before.length, "place");
  return `From ${lines.length === 1 ? "line" : "lines"} ${listed}: ${places} before, ${after.length} after`;
}

export function LineageBar() {
  const [visit, setVisit] = useState<{ place: string; among: Trace | null } | null>(null);
  const move = (by: -1 | 1) =>
    setVisit({ place: panes.value?.marks.moveAmongLit(by) ?? "", among: lit.value });
  const result = store.result.value;
  if (!result || !store.selection.value) return null;
  const isEmpty = !lit.value || lit.value.before.length + lit.value.after.length === 0;
  const isReady = lit.value !== null && !store.busy.value;
  const hasOwnSteps = !result.input.dump && !isComparison(result.input);
  return (
    <section class="lineage-bar" aria-label="Lineage">
      <span aria-live="polite">{describe()}</span>
      <IconButton
        icon={ChevronUp}
        label="Previous place"
        unavailable={isEmpty}
        onClick={() => move(-1)}
      />
      <IconButton
        icon={ChevronDown}
        label="Next place"
        unavailable={isEmpty}
        onClick={() => move(1)}
      />
      {hasOwnSteps && (
        <button
          type="button"
          class="text-button"
          aria-disabled={!isReady}
          onClick={isReady ? goToNextChange : undefined}
        >
          Where did this change?
        </button>
      )}
      <span class="visited" aria-live="polite">
        {visit?.among === lit.value && visit.place}
      </span>
      <IconButton icon={X} label="Clear the selection" onClick={clearSelection} />
    </section>
  );
}
