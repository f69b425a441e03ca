import { Decoration, EditorView } from "@codemirror/view";
import { decorateVisibleLines } from "./visible-lines.ts";

const indentation = Decoration.mark({ class: "indentation" });

/**
 * Wraps long lines under their own indentation, which keeps the nesting readable. A kernel's body
 * starts twenty columns in, so the style sheet may also draw that narrower.
 */
export const hangingIndent = [
  decorateVisibleLines(({ text, from }) => {
    const indent = Math.max(0, text.search(/[^ ]/));
    if (indent === 0) return [];
    return [
      Decoration.line({ attributes: { style: `--indent: ${indent}ch` } }).range(from),
      indentation.range(from, from + indent),
    ];
  }),
  EditorView.theme({
    ".indentation": { letterSpacing: "calc((var(--indent-scale) - 1) * 1ch)" },
    ".cm-line": { padding: "0 8px 0 6px" },
    ".cm-lineWrapping .cm-line": {
      "--hang": "min(var(--indent, 0ch) * var(--indent-scale) + 2ch, var(--max-hang))",
      paddingLeft: "calc(var(--hang) + 6px)",
      textIndent: "calc(-1 * var(--hang))",
    },
    ".cm-line *": { textIndent: "0" },
  }),
];
