// Selects the cursor's line, and marks the lines that are lit or have a remark.

import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView, keymap } from "@codemirror/view";
import type { Lines } from "../diff/align.ts";
import { holdsLine, type Listing } from "../lineage/trace.ts";
import { clearSelection, selectLine } from "../state/lineage.ts";
import { decorateVisibleLines } from "./visible-lines.ts";

export interface LineMarks {
  lit: Lines[];
  remarks?: Map<number, string[]>;
}

const NO_MARKS: LineMarks = { lit: [] };
const setMarks = StateEffect.define<LineMarks>();
const marks = StateField.define<LineMarks>({
  create: () => NO_MARKS,
  update: (value, { effects, docChanged }) =>
    effects.find((effect) => effect.is(setMarks))?.value ?? (docChanged ? NO_MARKS : value),
});

const litLine = Decoration.line({ class: "lit-line" });

export function markLines(view: EditorView, lineMarks: LineMarks) {
  const isEmpty = ({ lit, remarks }: LineMarks) => lit.length === 0 && !remarks?.size;
  if (isEmpty(lineMarks) && isEmpty(view.state.field(marks, false) ?? NO_MARKS)) return;
  view.dispatch({ effects: setMarks.of(lineMarks) });
}

export function lineage(listing: Listing) {
  return [
    marks,
    decorateVisibleLines((line, view) => {
      const { lit, remarks } = view.state.field(marks);
      const decorations = lit.some((lines) => holdsLine(lines, line.number - 1)) ? [litLine] : [];
      const remark = remarks?.get(line.number - 1)?.join("\n");
      // As an attribute, a remark stays out of what is copied and searched.
      if (remark) decorations.push(Decoration.line({ attributes: { "data-remark": remark } }));
      return decorations.map((decoration) => decoration.range(line.from));
    }),
    EditorView.updateListener.of(({ transactions, docChanged, state }) => {
      if (docChanged || !transactions.some((change) => change.isUserEvent("select"))) return;
      const { from, to } = state.selection.main;
      const line = state.doc.lineAt(from);
      if (to <= line.to) selectLine(listing, line.number - 1);
    }),
    keymap.of([
      {
        key: "Escape",
        run: () => {
          clearSelection();
          return false;
        },
      },
    ]),
  ];
}
