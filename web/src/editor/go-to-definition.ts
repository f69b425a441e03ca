import { EditorView, keymap } from "@codemirror/view";
import { store, tell } from "../state/store.ts";
import { askCore } from "../state/worker.ts";

/** F12, or a click with Ctrl or Cmd. `showLine` unfolds a line and scrolls to it. */
export function goToDefinition(showLine: (line: number) => void) {
  async function goFrom(view: EditorView, position: number) {
    const { doc } = view.state;
    const word = view.state.wordAt(position);
    if (!word) return;
    const language = store.shownLanguage.value;
    const mention = await askCore((core) => core.mentionAt(doc.toString(), language, position));
    if (view.state.doc !== doc) return;
    if (!mention) {
      return tell(`${doc.sliceString(word.from, word.to)} is not defined in what this pane shows.`);
    }
    const anchor = mention.definition;
    showLine(doc.lineAt(anchor).number - 1);
    view.dispatch({ selection: { anchor, head: anchor + mention.to - mention.from } });
    view.focus();
  }
  return [
    keymap.of([
      {
        key: "F12",
        run(view) {
          goFrom(view, view.state.selection.main.head);
          return true;
        },
      },
    ]),
    EditorView.domEventHandlers({
      mousedown(event, view) {
        if (event.button !== 0 || !(event.ctrlKey || event.metaKey)) return false;
        goFrom(view, view.posAtCoords(event, false));
        return true;
      },
    }),
  ];
}
