// Selects the cursor's line, and marks the lines that are lit or have a note.

import { type EditorState, StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView, keymap } from "@codemirror/view";
import { holdsLine, type Lines } from "../diff/align.ts";
import type { Listing } from "../lineage/trace.ts";
import { clearSelection, selectLine } from "../state/lineage.ts";
import { decorateVisibleLines } from "./visible-lines.ts";

export interface LineNote {
  text: string;
  isOpen: boolean;
}

export interface LineMarks {
  lit: Lines[];
  notes?: Map<number, LineNote>;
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
  const isEmpty = ({ lit, notes }: LineMarks) => lit.length === 0 && !notes?.size;
  if (isEmpty(lineMarks) && isEmpty(view.state.field(marks, false) ?? NO_MARKS)) return;
  view.dispatch({ effects: setMarks.of(lineMarks) });
}

export const noteAt = (state: EditorState, line: number) => state.field(marks).notes?.get(line);

/** Without a `listing`, no line of the text leads anywhere. */
export function lineage(listing: Listing | null) {
  return [
    marks,
    decorateVisibleLines(
      ({ number, from }, { state }) => {
        const isLit = state.field(marks).lit.some((lines) => holdsLine(lines, number - 1));
        const decorations = isLit ? [litLine] : [];
        const note = noteAt(state, number - 1);
        // As an attribute, a note stays out of what is copied and searched.
        if (note?.isOpen)
          decorations.push(Decoration.line({ attributes: { "data-note": note.text } }));
        return decorations.map((decoration) => decoration.range(from));
      },
      (state) => [state.field(marks)],
    ),
    EditorView.updateListener.of(({ transactions, docChanged, state }) => {
      if (docChanged || !transactions.some((change) => change.isUserEvent("select"))) return;
      const { from, to } = state.selection.main;
      const line = state.doc.lineAt(from);
      if (listing && to <= line.to) selectLine(listing, line.number - 1);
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
