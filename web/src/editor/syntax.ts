// Colours for each language. Words, strings and comments are all that matter here, so a line is
// coloured alone, and a pane that opens far down a model has nothing above it to parse.

import type { Language, Range } from "../../../wasm/src/types.ts";

export interface Syntax {
  /** Each group is named for its class in the style sheet. */
  tokens: RegExp;
  lineComment: string;
  /** What may go on over several lines. */
  block: { open: string; close: string; kind: string };
  /** The end of a line after which the next is indented further. */
  opener: RegExp;
}

const anyOf = (patterns: Record<string, RegExp>) =>
  new RegExp(
    Object.entries(patterns)
      .map(([kind, { source }]) => `(?<${kind}>${source})`)
      .join("|"),
    "gu",
  );

const NUMBER = /\d[\w.]*(?:(?<=e)[-+]\d+)?|(?:True|False|None)\b/;

export const SYNTAXES: Record<Language, Syntax> = {
  relax: {
    tokens: anyOf({
      comment: /#.*/,
      string: /""".*?(?:"""|$)|"(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'?/,
      number: NUMBER,
      arrow: /->/,
      keyword:
        /(?<=^\s*)@[\w.]+|(?:and|as|assert|class|def|elif|else|for|from|if|import|in|is|lambda|not|or|pass|return|while|with)\b/,
      defined: /(?<=\b(?:def|class) )[\p{L}\d_]+/u,
      call: /[\p{L}\d_]+(?=\()/u,
      plain: /[\p{L}\d_]+/u,
    }),
    lineComment: "#",
    block: { open: '"""', close: '"""', kind: "string" },
    opener: /[:([{]$/,
  },
  relay: {
    tokens: anyOf({
      comment: /\/\/.*|\/\*.*?(?:\*\/|$)/,
      string: /"(?:[^"\\]|\\.)*"?/,
      number: NUMBER,
      arrow: /->/,
      keyword:
        /#\[[^\]]*\]|(?:def|fn|let|if|else|match|type|free_var|meta|ref|ref_read|ref_write)\b(?!=)/,
      defined: /@[\w./]+/,
      call: /[A-Za-z_][\w.]*(?=\()/,
      plain: /%[\w./]+|\w+/,
    }),
    lineComment: "//",
    block: { open: "/*", close: "*/", kind: "comment" },
    opener: /[([{]$/,
  },
};

export interface Token extends Range {
  kind: string;
}

/** Whether the text ends inside a long string or comment. */
export function endsInBlock({ block: { open, close } }: Syntax, text: string, startsIn = false) {
  let isInside = startsIn;
  for (let at = 0; ; isInside = !isInside) {
    const wanted = isInside ? close : open;
    at = text.indexOf(wanted, at);
    if (at < 0) return isInside;
    at += wanted.length;
  }
}

/** Of a line, or of a part of one. */
export function tokensOf(syntax: Syntax, text: string, startsInBlock = false): Token[] {
  const { close, kind } = syntax.block;
  const closed = startsInBlock ? text.indexOf(close) : -close.length;
  const start = startsInBlock && closed < 0 ? text.length : closed + close.length;
  const tokens = start > 0 ? [{ from: 0, to: start, kind }] : [];
  for (const { 0: word, index, groups = {} } of text.slice(start).matchAll(syntax.tokens)) {
    if (groups.plain) continue;
    const kind = Object.keys(groups).find((name) => groups[name]) ?? "";
    tokens.push({ from: start + index, to: start + index + word.length, kind });
  }
  return tokens;
}
