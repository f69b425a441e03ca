// The Markdown of lessons: GitHub's, with formulas in TeX between dollars.

import { Marked, type MarkedToken, type Token, type TokenizerExtension } from "marked";

export interface Formula {
  type: "formula";
  raw: string;
  tex: string;
  isDisplayed: boolean;
}

export type ProseToken = MarkedToken | Formula;

const DISPLAYED = /^\$\$((?:\\.|[^\\$])+)\$\$/s;
/** No space just inside the dollars and no digit after them, so that "$5 or $10" stays text. */
const INLINE = /^\$(?!\s)((?:\\.|[^\\$`])+)(?<!\s)\$(?!\d)/s;

function formulaIn(match: RegExpExecArray | null, isDisplayed: boolean): Formula | undefined {
  if (!match) return undefined;
  return { type: "formula", raw: match[0], tex: match[1] ?? "", isDisplayed };
}

const extensions: TokenizerExtension[] = [
  // As a block too, since one of its lines may look like a list's or a heading's.
  { name: "formula", level: "block", tokenizer: (text) => formulaIn(DISPLAYED.exec(text), true) },
  {
    name: "formula",
    level: "inline",
    start: (text) => text.indexOf("$"),
    tokenizer: (text) =>
      formulaIn(DISPLAYED.exec(text), true) ?? formulaIn(INLINE.exec(text), false),
  },
];

const marked = new Marked({ extensions });

export const tokensOf = (markdown: string) => marked.lexer(markdown) as ProseToken[];

/** With those inside them, in the order of the text. */
export function everyToken(tokens: ProseToken[]): ProseToken[] {
  const all: ProseToken[] = [];
  marked.walkTokens(tokens as Token[], (token) => void all.push(token as ProseToken));
  return all;
}
