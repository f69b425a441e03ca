// Keys, undo, search, completion and underlines, which the page fetches after its first result.

import {
  autocompletion,
  type CompletionSource,
  closeCompletion,
  selectedCompletion,
} from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching, indentService, indentUnit } from "@codemirror/language";
import { lintKeymap } from "@codemirror/lint";
import { highlightSelectionMatches, search, searchKeymap } from "@codemirror/search";
import { EditorState, type Extension, Prec } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";
import { syntax, tokensBefore } from "./colours.ts";
import { describe, VOCABULARIES } from "./help.ts";

export { isolateHistory } from "@codemirror/commands";
export { diagnosticCount, setDiagnostics } from "@codemirror/lint";

export const forReading: Extension = [
  highlightSelectionMatches({ wholeWords: true }),
  // At an edge of the view, a match could lie under the search bar or a pane's header.
  search({ scrollToMatch: (range) => EditorView.scrollIntoView(range, { y: "center" }) }),
  keymap.of([...searchKeymap, ...defaultKeymap]),
];

const indentation = [
  indentUnit.of("    "),
  indentService.of((context, position) => {
    const { text, from } = context.lineAt(position, -1);
    const opens = context.state.facet(syntax).opener.test(text.trimEnd());
    return context.simulatedBreak === null
      ? null
      : context.lineIndent(from, -1) + (opens ? context.unit : 0);
  }),
];

const comments = EditorState.languageData.of((state) => [
  { commentTokens: { line: state.facet(syntax).lineComment } },
]);

function writingTools(source: keyof typeof VOCABULARIES): Extension {
  const keys = keymap.of([...historyKeymap, ...lintKeymap]);
  return [completion(source), history(), keys, indentation, comments, bracketMatching()];
}

export const forWriting = { module: writingTools("module"), passes: writingTools("passes") };

function isInText(state: EditorState, position: number) {
  const { from } = state.doc.lineAt(position);
  const last = tokensBefore(state, position).at(-1);
  return last?.to === position - from && ["string", "comment"].includes(last.kind);
}

function completion(source: keyof typeof VOCABULARIES) {
  const { topics, written } = VOCABULARIES[source];
  const complete: CompletionSource = (context) => {
    const typed = context.matchBefore(written);
    if ((!typed && !context.explicit) || isInText(context.state, context.pos)) return null;
    return {
      from: (typed ?? context.matchBefore(/\w*/))?.from ?? context.pos,
      options: topics().map((topic) => ({ label: topic.name, info: () => describe(topic) })),
    };
  };
  /** With nothing left to complete, Enter is for a new line. */
  const closeIfComplete = (view: EditorView) => {
    const { head } = view.state.selection.main;
    const label = selectedCompletion(view.state)?.label;
    if (label && view.state.sliceDoc(head - label.length, head) === label) closeCompletion(view);
    return false;
  };
  return [
    Prec.highest(keymap.of([{ key: "Enter", run: closeIfComplete }])),
    autocompletion({ override: [complete], icons: false }),
  ];
}
