// Decorations for the lines in view alone, so that their cost does not grow with the module.

import type { EditorState, Line, Range } from "@codemirror/state";
import { Decoration, type DecorationSet, type EditorView, ViewPlugin } from "@codemirror/view";

/** What the decorations depend on, besides the text and the view. */
type Needs = (state: EditorState) => unknown[];

export function viewDecorations(decorate: (view: EditorView) => DecorationSet, needs: Needs) {
  return ViewPlugin.define(
    (view) => ({
      decorations: decorate(view),
      update({ docChanged, viewportChanged, startState, state }) {
        const earlier = needs(startState);
        const hasChanged = needs(state).some((need, index) => need !== earlier[index]);
        if (docChanged || viewportChanged || hasChanged) this.decorations = decorate(view);
      },
    }),
    { decorations: ({ decorations }) => decorations },
  );
}

export function decorateVisibleLines(
  decorate: (line: Line, view: EditorView) => Range<Decoration>[],
  needs: Needs = () => [],
) {
  return viewDecorations((view) => {
    const { doc } = view.state;
    const decorations: Range<Decoration>[] = [];
    let next = 1;
    for (const { from, to } of view.visibleRanges) {
      next = Math.max(next, doc.lineAt(from).number);
      for (const last = doc.lineAt(to).number; next <= last; next++) {
        decorations.push(...decorate(doc.line(next), view));
      }
    }
    return Decoration.set(decorations, true);
  }, needs);
}
