// Colours for Relay's text. The core reads it; words and comments are all that matter here.

import { StreamLanguage, type StringStream } from "@codemirror/language";
import { tags } from "@lezer/highlight";

const WORDS: [RegExp, string][] = [
  [/^\/\/.*/, "comment"],
  [/^#\[[^\]]*\]/, "meta"],
  [/^"(?:[^"\\]|\\.)*"?/, "string"],
  [/^%[\w./]+(?:::[\w./]+)*/, "variableName"],
  [/^@[\w./]+/, "global"],
  [/^\d[\w.]*(?:[-+]\d\w*)?/, "number"],
  [/^(?:def|fn|let|if|else|match|type|free_var|meta|ref|ref_read|ref_write)\b(?!=)/, "keyword"],
  [/^(?:True|False|None)\b/, "bool"],
  [/^[A-Za-z_][\w.]*(?=\()/, "callee"],
];

function token(stream: StringStream, state: { isInComment: boolean }): string | null {
  if (state.isInComment || stream.match("/*")) {
    state.isInComment = !stream.match(/^.*?\*\//);
    if (state.isInComment) stream.skipToEnd();
    return "comment";
  }
  const found = WORDS.find(([pattern]) => stream.match(pattern));
  if (!found && !stream.match(/^\w+/)) stream.next();
  return found?.[1] ?? null;
}

export const relayLanguage = StreamLanguage.define({
  name: "relay",
  startState: () => ({ isInComment: false }),
  token,
  tokenTable: {
    callee: tags.function(tags.variableName),
    global: tags.function(tags.definition(tags.variableName)),
  },
  languageData: { commentTokens: { line: "//" } },
});
