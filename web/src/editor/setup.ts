import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching, indentOnInput, indentUnit } from "@codemirror/language";
import { lintKeymap } from "@codemirror/lint";
import { highlightSelectionMatches, search, searchKeymap } from "@codemirror/search";
import { EditorState, type Extension } from "@codemirror/state";
import { EditorView, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { hangingIndent } from "./hanging-indent.ts";
import { theme } from "./theme.ts";

function codeView(label: string): Extension {
  return [
    theme,
    lineNumbers(),
    hangingIndent,
    highlightSelectionMatches({ wholeWords: true }),
    search(),
    keymap.of([...searchKeymap, ...defaultKeymap]),
    EditorView.contentAttributes.of({ "aria-label": label }),
  ];
}

export function editableCode(label: string, hint: string): Extension {
  return [
    codeView(label),
    // Editable text is focusable anyway, but checkers of scrolling regions look for this.
    EditorView.contentAttributes.of({ tabindex: "0" }),
    history(),
    indentUnit.of("    "),
    indentOnInput(),
    bracketMatching(),
    placeholder(hint),
    keymap.of([...historyKeymap, ...lintKeymap]),
  ];
}

export function readOnlyCode(label: string): Extension {
  return [
    codeView(label),
    EditorState.readOnly.of(true),
    EditorView.contentAttributes.of({ inputmode: "none" }),
  ];
}

/** Touches only the stretch that differs, so the cursor and the highlighting elsewhere survive. */
export function changeTo(state: EditorState, text: string) {
  const old = state.doc.toString();
  const shorter = Math.min(old.length, text.length);
  let head = 0;
  while (head < shorter && old[head] === text[head]) head++;
  let tail = 0;
  while (head + tail < shorter && old.at(-1 - tail) === text.at(-1 - tail)) tail++;
  return state.changes({
    from: head,
    to: old.length - tail,
    insert: text.slice(head, text.length - tail),
  });
}
