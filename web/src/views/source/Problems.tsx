import { CircleX, Info, TriangleAlert } from "lucide-preact";
import type { Message } from "../../core/session.ts";
import { showPlace } from "../../state/layout.ts";
import { type Source, store } from "../../state/store.ts";
import { Glyph } from "../Glyph.tsx";
import { counted } from "../wording.ts";

const ICONS = { error: CircleX, warning: TriangleAlert, note: Info };

function item(diagnostic: Message, index: number) {
  const { severity, line, column, message } = diagnostic;
  return (
    <li key={index} class={severity}>
      <button type="button" onClick={() => showPlace(diagnostic)}>
        <Glyph icon={ICONS[severity]} size={14} />
        <span>
          <span class="place">{`${line}:${column} ${severity}: `}</span>
          {message}
        </span>
      </button>
    </li>
  );
}

/** What reading a text has to say. It stands under the editor, which makes room for it. */
export function Problems({ source }: { source: Source }) {
  const own = (store.report.value?.diagnostics ?? []).filter((each) => each.source === source);
  // The calls that led to an error stand with it.
  const ofSeverity = (wanted: string) =>
    own.filter(({ severity, code }) => (code === "caller" ? "error" : severity) === wanted);
  const notes = ofSeverity("note");
  const skipped = notes.filter(({ code }) => code === "skipped").length;
  return (
    <div class="problems">
      <ul
        aria-label={`Messages about the ${source.replace("second", "second ").toLowerCase()}`}
        aria-live="polite"
      >
        {[...ofSeverity("error"), ...ofSeverity("warning")].map(item)}
      </ul>
      {notes.length > 0 && (
        <details>
          <summary>
            {counted(notes.length, "note")} on this text
            {skipped > 0 && `, ${skipped} on what was skipped`}
          </summary>
          <ul>{notes.map(item)}</ul>
        </details>
      )}
    </div>
  );
}
