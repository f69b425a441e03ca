// A pane's line numbers, with the sign of a change and the mark of a note.

import { type EditorView, GutterMarker, gutter } from "@codemirror/view";

class LineNumber extends GutterMarker {
  constructor(
    readonly number: number,
    override readonly elementClass: string,
  ) {
    super();
  }
  override eq(other: LineNumber) {
    return other.number === this.number && other.elementClass === this.elementClass;
  }
  override toDOM() {
    return document.createTextNode(String(this.number));
  }
}

/** Lines are counted from 0. */
export function diffGutter(
  classOf: (view: EditorView, line: number) => string,
  onClick: (line: number) => void,
) {
  const lineOf = ({ state }: EditorView, position: number) => state.doc.lineAt(position).number - 1;
  return gutter({
    class: "cm-lineNumbers",
    lineMarker: (view, { from }) =>
      new LineNumber(lineOf(view, from) + 1, classOf(view, lineOf(view, from))),
    lineMarkerChange: ({ transactions }) => transactions.some(({ effects }) => effects.length > 0),
    domEventHandlers: {
      click(view, { from }) {
        onClick(lineOf(view, from));
        return true;
      },
    },
  });
}
