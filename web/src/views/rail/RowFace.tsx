import { ChevronDown, ChevronRight, Layers, MessageSquareText, TriangleAlert } from "lucide-preact";
import { lineCounts } from "../../state/line-counts.ts";
import { type ShownRow, setOpen, WHOLE_RUN_KEY } from "../../state/rail.ts";
import { store } from "../../state/store.ts";
import { Glyph } from "../Glyph.tsx";
import { TvmDiffersMark } from "../TvmDiffersMark.tsx";
import { briefly, counted } from "../wording.ts";
import { StatusIcon } from "./StatusIcon.tsx";

const WORDS: Partial<Record<ShownRow["status"], string>> = {
  failed: "failed",
  skipped: "skipped",
  off: "off",
};

function tooltipOf({ key, title, detail, entry, children }: ShownRow): string {
  if (key === WHOLE_RUN_KEY) return "Compare the input with the last step";
  const summary = !children && store.passes.value.find(({ name }) => name === title)?.summary;
  return [entry?.own.code ?? title + detail, summary].filter(Boolean).join("\n");
}

export function RowFace({ row }: { row: ShownRow }) {
  const { key, title, detail, status, isOpen, noteCount, chosen } = row;
  const counts = row.hasChanged ? lineCounts.value.get(key) : undefined;
  return (
    <>
      {key === WHOLE_RUN_KEY ? (
        <span class="status">
          <Glyph icon={Layers} size={14} />
        </span>
      ) : isOpen === undefined ? (
        <StatusIcon status={status} />
      ) : (
        <button
          type="button"
          class="status twist"
          tabIndex={-1}
          aria-label={`${isOpen ? "Fold" : "Unfold"} ${title}`}
          onClick={(event) => {
            event.stopPropagation();
            setOpen(row, !isOpen);
          }}
        >
          <Glyph icon={isOpen ? ChevronDown : ChevronRight} size={14} />
        </button>
      )}{" "}
      <span class="row-name" title={tooltipOf(row)}>
        <span class="row-title">{title}</span>
        <span class="written">{detail}</span>
        {isOpen === false && chosen && (
          <span class="written"> · {counted(chosen.span, "step")}</span>
        )}
      </span>
      {row.tvmDiffers && noteCount > 0 && !isOpen && <TvmDiffersMark />}
      {noteCount > 0 && !isOpen && (
        <span
          class={`note-count${row.hasWarning ? " warning" : ""}`}
          title={counted(noteCount, "note")}
        >
          <Glyph icon={row.hasWarning ? TriangleAlert : MessageSquareText} size={12} />
          {briefly(noteCount)}
        </span>
      )}
      <span
        class={`line-counts${counts?.isStale ? " stale" : ""}`}
        title={counts && `${counted(counts.after, "line")} added, ${counts.before} removed`}
      >
        {counts ? (
          <>
            <span class="added">{counts.after > 0 && `+${briefly(counts.after)}`}</span>
            <span class="removed">{counts.before > 0 && `−${briefly(counts.before)}`}</span>
          </>
        ) : (
          key !== WHOLE_RUN_KEY && WORDS[status]
        )}
      </span>
    </>
  );
}
