// Keys, undo, search, completion and underlines, which the page fetches after its first result.

import { autocompletion, type CompletionSource } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { syntaxTree } from "@codemirror/language";
import { lintKeymap } from "@codemirror/lint";
import { highlightSelectionMatches, search, searchKeymap } from "@codemirror/search";
import type { EditorState, Extension } from "@codemirror/state";
import { keymap } from "@codemirror/view";
import { describe, VOCABULARIES } from "./help.ts";

export { isolateHistory } from "@codemirror/commands";
export { setDiagnostics } from "@codemirror/lint";

export const forReading: Extension = [
  highlightSelectionMatches({ wholeWords: true }),
  search(),
  keymap.of([...searchKeymap, ...defaultKeymap]),
];

export function forWriting(source: keyof typeof VOCABULARIES): Extension {
  return [completion(source), history(), keymap.of([...historyKeymap, ...lintKeymap])];
}

const isInText = (state: EditorState, position: number) =>
  /String|Comment/.test(syntaxTree(state).resolveInner(position, -1).name);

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
  return autocompletion({ override: [complete], icons: false });
}
