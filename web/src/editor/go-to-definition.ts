import { EditorView, keymap } from "@codemirror/view";
import { findDefinition, nameAt } from "../lineage/definition.ts";
import { store, tell } from "../state/store.ts";

/** F12, or a click with Ctrl or Cmd. `showLine` unfolds a line and scrolls to it. */
export function goToDefinition(showLine: (line: number) => void) {
  const goFrom = (view: EditorView, position: number) => {
    const { doc } = view.state;
    const { number, from, text } = doc.lineAt(position);
    const used = nameAt(text, position - from);
    if (!used) return false;
    const spot = findDefinition(doc.toJSON(), { line: number - 1, column: position - from });
    if (store.shownLanguage.value === "relay") {
      tell("Going to a definition is not supported for Relay.");
    } else if (spot) {
      const anchor = doc.line(spot.line + 1).from + spot.column;
      showLine(spot.line);
      view.dispatch({ selection: { anchor, head: anchor + used.name.length } });
      view.focus();
    } else {
      tell(`${used.name} is not defined in what this pane shows.`);
    }
    return true;
  };
  return [
    keymap.of([
      {
        key: "F12",
        run: (view) => goFrom(view, view.state.selection.main.head),
        preventDefault: true,
      },
    ]),
    EditorView.domEventHandlers({
      mousedown(event, view) {
        if (event.button !== 0 || !(event.ctrlKey || event.metaKey)) return false;
        return goFrom(view, view.posAtCoords(event, false));
      },
    }),
  ];
}
