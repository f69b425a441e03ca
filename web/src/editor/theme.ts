// The colours are the page's variables, so one theme serves light and dark.

import { EditorView } from "@codemirror/view";

export const theme = EditorView.theme({
  "&": { fontSize: "var(--code-size)" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: "1.5" },
  // Code needs neither kerning nor ligatures, and long lines are laid out sooner without them.
  ".cm-content": { caretColor: "var(--text)", fontKerning: "none", fontVariantLigatures: "none" },
  ".cm-gutters": { background: "var(--surface)", border: "none", color: "var(--muted)" },
  ".cm-lineNumbers .cm-gutterElement": {
    minWidth: "calc(3ch + 12px)",
    fontSize: "0.92em",
    lineHeight: "calc(1.5 * var(--code-size))",
  },
  ".cm-placeholder": { color: "var(--muted)" },
  ".cm-selectionMatch, &.cm-focused .cm-matchingBracket": { background: "var(--accent-soft)" },
  ".cm-panels, .cm-tooltip": { background: "var(--chrome)", color: "var(--text)" },
  ".cm-panel.cm-search": { padding: "2px 28px 4px 6px" },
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
