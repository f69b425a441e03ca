// What can be done to a row of the rail, by its controls, by keys or by dragging.

import { moved, removed, toggled } from "../../pipeline/entries.ts";
import { editListing } from "../../state/pipeline.ts";
import { cursor, editedRow, type ShownRow, setOpen, shownRows } from "../../state/rail.ts";
import { choose } from "../../state/steps.ts";

export function focusRow(row: ShownRow | undefined) {
  if (row) cursor.value = { key: row.key, takesFocus: true };
}

export function goToRow(row: ShownRow | undefined) {
  focusRow(row);
  if (row?.chosen) choose(row.chosen.choice, row.chosen.span);
}

export function toggleRow({ entry }: ShownRow) {
  if (entry) editListing((listing) => toggled(listing, entry.own.id));
}

export function moveRow(row: ShownRow, by: number) {
  const { entry } = row;
  if (!entry?.siblings[entry.index + by] || by === 0) return;
  editListing((listing) => moved(listing, entry.own.id, by));
  focusRow(row);
}

export async function removeRow({ entry, title, key }: ShownRow) {
  if (!entry) return;
  const index = shownRows.value.findIndex((row) => row.key === key);
  await editListing((listing) => removed(listing, entry.own.id), `Removed ${title}.`);
  focusRow(shownRows.value[index] ?? shownRows.value.at(-1));
}

export function toggleArguments({ key }: ShownRow) {
  editedRow.value = editedRow.value === key ? null : key;
}

/** As in any tree, and with the keys that edit. Undefined for a key that does nothing here. */
export function actionOfKey({ key, altKey }: KeyboardEvent, row: ShownRow) {
  const rows = shownRows.value;
  const index = rows.findIndex((other) => other.key === row.key);
  const parent = rows.findLast((other, at) => at < index && other.depth < row.depth);
  const actions: Record<string, () => void> = altKey
    ? { ArrowUp: () => moveRow(row, -1), ArrowDown: () => moveRow(row, 1) }
    : {
        ArrowUp: () => goToRow(rows[index - 1]),
        ArrowDown: () => goToRow(rows[index + 1]),
        Home: () => goToRow(rows[0]),
        End: () => goToRow(rows.at(-1)),
        ArrowLeft: () => (row.isOpen ? setOpen(row, false) : goToRow(parent)),
        ArrowRight: () =>
          row.children && (row.isOpen ? goToRow(rows[index + 1]) : setOpen(row, true)),
        Enter: () => toggleArguments(row),
        " ": () => toggleRow(row),
        Delete: () => removeRow(row),
        Backspace: () => removeRow(row),
      };
  return actions[key];
}
