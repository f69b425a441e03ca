// The colours are the page's variables, so one theme serves light and dark.

import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { EditorView } from "@codemirror/view";
import { tags } from "@lezer/highlight";

const syntax = HighlightStyle.define([
  { tag: [tags.keyword, tags.modifier, tags.meta], color: "var(--code-keyword)" },
  { tag: [tags.string, tags.escape], color: "var(--code-string)" },
  { tag: [tags.number, tags.bool, tags.null], color: "var(--code-number)" },
  { tag: tags.comment, color: "var(--muted)" },
  {
    tag: [tags.function(tags.propertyName), tags.function(tags.variableName)],
    color: "var(--code-call)",
  },
  {
    tag: [tags.function(tags.definition(tags.variableName)), tags.definition(tags.className)],
    fontWeight: "bold",
  },
]);

const chrome = EditorView.theme({
  "&": { fontSize: "var(--code-size)" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: "1.5" },
  // Code needs neither kerning nor ligatures, and long lines are laid out sooner without them.
  ".cm-content": { caretColor: "var(--text)", fontKerning: "none", fontVariantLigatures: "none" },
  ".cm-gutters": { background: "none", border: "none", color: "var(--muted)" },
  ".cm-lineNumbers .cm-gutterElement": {
    minWidth: "calc(5ch + 8px)",
    fontSize: "0.92em",
    lineHeight: "calc(1.5 * var(--code-size))",
  },
  ".cm-placeholder": { color: "var(--muted)" },
  ".cm-selectionMatch, &.cm-focused .cm-matchingBracket": { background: "var(--accent-soft)" },
  ".cm-panels, .cm-tooltip": { background: "var(--chrome)", color: "var(--text)" },
  ".cm-panels-bottom": { borderTop: "1px solid var(--border)" },
  ".cm-tooltip": { border: "1px solid var(--border)", maxWidth: "80ch" },
  ".cm-tooltip.cm-completionInfo": { padding: "0" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul": { fontFamily: "var(--mono)" },
  ".cm-tooltip-autocomplete ul li[aria-selected]": {
    background: "var(--accent)",
    color: "var(--surface)",
  },
  ".cm-button, .cm-textfield": {
    background: "var(--surface)",
    border: "1px solid var(--border)",
    borderRadius: "4px",
    fontSize: "inherit",
  },
});

export const theme = [chrome, syntaxHighlighting(syntax)];
