import { Decoration, EditorView } from "@codemirror/view";
import { decorateVisibleLines } from "./visible-lines.ts";

/** Wraps long lines under their own indentation, which keeps the nesting readable. */
export const hangingIndent = [
  EditorView.lineWrapping,
  decorateVisibleLines((line) => {
    const indent = Math.max(0, line.text.search(/[^ ]/));
    return [Decoration.line({ attributes: { style: `--indent: ${indent}ch` } }).range(line.from)];
  }),
  EditorView.theme({
    ".cm-line": {
      "--hang": "min(var(--indent, 0ch) + 2ch, var(--max-hang))",
      padding: "0 8px 0 calc(var(--hang) + 6px)",
      textIndent: "calc(-1 * var(--hang))",
    },
    ".cm-line *": { textIndent: "0" },
  }),
];
