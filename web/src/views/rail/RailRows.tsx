import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { isCounting } from "../../state/line-counts.ts";
import { listed } from "../../state/pipeline.ts";
import { chosenRow, cursor, editedRow, type ShownRow, shownRows } from "../../state/rail.ts";
import { store } from "../../state/store.ts";
import { ArgumentForm } from "./ArgumentForm.tsx";
import { RowControls } from "./RowControls.tsx";
import { RowFace } from "./RowFace.tsx";
import { actionOfKey, goToRow, moveRow } from "./row-actions.ts";

/** Where reading the pipeline stopped, if the list's ranges are those of that text. */
function placeOfError(): number | undefined {
  const report = store.report.value;
  if (!listed.value?.isRead || report?.ok || report?.input.passes !== listed.value.text) return;
  return report.diagnostics.find(
    ({ severity, source }) => severity === "error" && source === "passes",
  )?.from;
}

const stateOf = ({ status, chosen }: ShownRow) =>
  chosen?.choice === "all" || status === "line" ? undefined : status;

/** Only the rail scrolls: in a frame, the page around it must stay. */
function reveal(item: Element | null | undefined) {
  const scroller = item?.closest(".rail-scroller");
  if (!item || !scroller) return;
  const [own, whole] = [item.getBoundingClientRect(), scroller.getBoundingClientRect()];
  // The picker stays in sight at the bottom.
  const below = own.bottom - whole.bottom + (scroller.querySelector(".picker")?.clientHeight ?? 0);
  scroller.scrollTop += own.top < whole.top ? own.top - whole.top : Math.max(0, below);
}

export function RailRows({ hidden }: { hidden: boolean }) {
  const tree = useRef<HTMLDivElement>(null);
  const id = useId();
  const rows = shownRows.value;
  const chosenKey = chosenRow.value.key;
  const cursorKey = rows.some(({ key }) => key === cursor.value?.key)
    ? cursor.value?.key
    : chosenKey;
  const [pointed, setPointed] = useState<string | null>(null);
  const [drag, setDrag] = useState<{ row: ShownRow; over: ShownRow } | null>(null);
  const error = placeOfError();
  const itemOf = (key?: string) =>
    tree.current?.children[rows.findIndex((row) => row.key === key)] as HTMLElement | undefined;

  useLayoutEffect(() => {
    if (cursor.peek()?.key !== chosenKey && !tree.current?.matches(":focus-within"))
      cursor.value = null;
    reveal(itemOf(chosenKey));
  }, [chosenKey]);
  useLayoutEffect(() => {
    if (!cursor.value?.takesFocus) return;
    itemOf(cursor.value.key)?.focus({ preventScroll: true });
    reveal(itemOf(cursor.value.key));
  }, [cursor.value]);

  const distance = (row: ShownRow) =>
    drag?.row.entry && row.entry?.siblings === drag.row.entry.siblings
      ? row.entry.index - drag.row.entry.index
      : 0;

  function item(row: ShownRow, index: number) {
    const { key, entry } = row;
    const own = entry?.own;
    const hasError =
      error !== undefined && own && !row.isOpen && own.from <= error && error < own.to;
    const drop = drag?.over.key === key ? Math.sign(distance(row)) : 0;
    const isEdited = editedRow.value === key;
    const isHot = key === cursorKey || key === pointed;
    const looks = [
      row.status,
      own && !own.call && !row.chosen && "code",
      hasError && "has-error",
      ["drop-above", "", "drop-below"][drop + 1],
    ];
    return (
      <div
        key={key}
        role="treeitem"
        class={["row", ...looks].filter(Boolean).join(" ")}
        style={{ "--depth": row.depth }}
        tabIndex={key === cursorKey ? 0 : -1}
        // A name must hold all the text in sight, so an open form is a part of it.
        aria-labelledby={isEdited ? undefined : `${id}-${index}`}
        aria-description={stateOf(row)}
        aria-level={row.depth + 1}
        aria-selected={key === chosenKey}
        aria-expanded={row.isOpen}
        onPointerEnter={() => setPointed(key)}
        onFocusIn={() => {
          if (cursor.value?.key !== key) cursor.value = { key, takesFocus: false };
        }}
        onKeyDown={(event) => {
          const isOwn = event.target === event.currentTarget || event.altKey;
          const action = isOwn && !event.ctrlKey && !event.metaKey && actionOfKey(event, row);
          if (!action) return;
          event.preventDefault();
          // A key that is held would go on to remove the next row.
          if (!event.repeat || event.key.startsWith("Arrow")) action();
        }}
        onDragOver={(event) => {
          if (!drag || distance(row) === 0) return;
          event.preventDefault();
          if (drag.over.key !== key) setDrag({ ...drag, over: row });
        }}
        onDrop={(event) => {
          event.preventDefault();
          if (drag) moveRow(drag.row, distance(row));
        }}
      >
        {/* biome-ignore lint/a11y: the row takes the keys, and they do all of this too */}
        <div
          id={`${id}-${index}`}
          class="row-face"
          draggable={entry !== null}
          onClick={() => goToRow(row)}
          onDragStart={(event) => {
            event.dataTransfer?.setData("application/x-relax-pass", row.title);
            setDrag({ row, over: row });
          }}
          onDragEnd={() => setDrag(null)}
        >
          <RowFace row={row} />
        </div>
        {isHot && <RowControls row={row} />}
        {isEdited && own?.call && <ArgumentForm entry={own} call={own.call} />}
      </div>
    );
  }

  return (
    <div
      role="tree"
      class="rows"
      aria-label="Steps"
      data-counting={isCounting.value}
      hidden={hidden}
      ref={tree}
      onPointerLeave={() => setPointed(null)}
    >
      {rows.map(item)}
    </div>
  );
}
