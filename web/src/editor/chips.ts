// Short stand-ins for the parts of a line that a change leaves alone. The text is still there to
// copy and to search, and a chip opens while the cursor is inside it.

import type { EditorState } from "@codemirror/state";
import { Decoration, EditorView, WidgetType } from "@codemirror/view";
import type { Range } from "../../../wasm/src/types.ts";
import type { ParameterRun } from "../diff/functions.ts";
import type { TypePlace } from "../diff/outlined.ts";
import { slot } from "./slot.ts";
import { decorateVisibleLines } from "./visible-lines.ts";

const LONGEST_TOOLTIP = 600;

class Chip extends WidgetType {
  constructor(
    readonly label: string,
    readonly length: number,
  ) {
    super();
  }
  override eq(other: Chip) {
    return other.label === this.label && other.length === this.length;
  }
  toDOM(view: EditorView) {
    const chip = document.createElement("span");
    chip.className = "chip";
    chip.textContent = this.label;
    chip.onpointerenter = () => {
      const from = view.posAtDOM(chip);
      const text = view.state.sliceDoc(from, from + Math.min(this.length, LONGEST_TOOLTIP));
      chip.title = this.length > LONGEST_TOOLTIP ? `${text}…` : text;
    };
    chip.onclick = () => {
      view.dispatch({ selection: { anchor: view.posAtDOM(chip) + 1 } });
      view.focus();
    };
    return chip;
  }
}

function chipOver({ selection }: EditorState, { from, to }: Range, label: string) {
  const isInside = (position: number) => from < position && position < to;
  const { anchor, head } = selection.main;
  if (isInside(anchor) || isInside(head)) return [];
  return Decoration.replace({ widget: new Chip(label, to - from) }).range(from, to);
}

export interface Chips {
  parameters: ParameterRun[];
  /** Lines are counted from 0. */
  typesOn(line: number): TypePlace[];
}

export const NO_CHIPS: Chips = { parameters: [], typesOn: () => [] };

const { set, field } = slot(NO_CHIPS);

export const setChips = set;

export const chips = [
  field,
  // From the state, so that the editor knows how short those long lines are before it draws them.
  EditorView.decorations.compute([field, "selection"], (state) =>
    Decoration.set(
      state.field(field).parameters.flatMap((run) => chipOver(state, run, `${run.count} more`)),
    ),
  ),
  decorateVisibleLines(
    (line, { state, visibleRanges }) =>
      state
        .field(field)
        .typesOn(line.number - 1)
        .filter((type) => visibleRanges.some(({ from, to }) => from <= type.from && type.to <= to))
        .flatMap((type) => chipOver(state, type, type.label)),
    (state) => [state.field(field), state.selection],
  ),
];
