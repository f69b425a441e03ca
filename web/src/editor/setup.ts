import { bracketMatching, indentOnInput, indentUnit } from "@codemirror/language";
import { EditorState, type Extension } from "@codemirror/state";
import { EditorView, lineNumbers, placeholder } from "@codemirror/view";
import { later } from "../state/later.ts";
import { following } from "./following.ts";
import { hangingIndent } from "./hanging-indent.ts";
import { theme } from "./theme.ts";

function codeView(label: string): Extension {
  return [
    theme,
    lineNumbers(),
    hangingIndent,
    following(() => later.editing.value?.forReading ?? []),
    // The first run may be a long one, and the user may start to edit meanwhile.
    EditorView.domEventObservers({ focus: () => void later.editing.needed }),
    EditorView.contentAttributes.of({ "aria-label": label }),
  ];
}

export function editableCode(label: string, hint: string): Extension {
  return [
    codeView(label),
    // Editable text is focusable anyway, but checkers of scrolling regions look for this.
    EditorView.contentAttributes.of({ tabindex: "0" }),
    indentUnit.of("    "),
    indentOnInput(),
    bracketMatching(),
    placeholder(hint),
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
