import { CircleX, Info, TriangleAlert } from "lucide-preact";
import { type Source, showPlace, store } from "../state/store.ts";
import { Glyph } from "./Glyph.tsx";

const ICONS = { error: CircleX, warning: TriangleAlert, note: Info };
const RANKS = { error: 0, warning: 1, note: 2 };

export function Problems({ source }: { source: Source }) {
  const diagnostics = (store.report.value?.diagnostics ?? [])
    .filter((diagnostic) => diagnostic.source === source)
    .sort((a, b) => RANKS[a.severity] - RANKS[b.severity]);
  return (
    <ul
      class="problems"
      aria-label={`Messages about the ${source.replace("second", "second ").toLowerCase()}`}
      aria-live="polite"
    >
      {diagnostics.map((diagnostic, index) => {
        const { severity, line, column, message } = diagnostic;
        return (
          <li key={index} class={severity}>
            <button type="button" onClick={() => showPlace(diagnostic)}>
              <Glyph icon={ICONS[severity]} size={14} />
              <span class="place">{`${line}:${column} ${severity}: `}</span>
              <span class="message">{message}</span>
            </button>
          </li>
        );
      })}
    </ul>
  );
}
