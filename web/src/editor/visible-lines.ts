import type { Line, Range } from "@codemirror/state";
import { Decoration, EditorView } from "@codemirror/view";

/** Decorates only the lines in view, so the cost does not grow with the module. */
export function decorateVisibleLines(
  decorate: (line: Line, view: EditorView) => Range<Decoration>[],
) {
  return EditorView.decorations.of((view) => {
    const decorations = view.viewportLineBlocks.flatMap((block) => {
      const line = view.state.doc.lineAt(block.from);
      const isFold = block.to > line.to;
      return isFold ? [] : decorate(line, view);
    });
    return Decoration.set(decorations, true);
  });
}
